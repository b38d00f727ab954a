#include "capture/ptrace/stops_linux.h"

#include <signal.h>

#include "base/os_clock.h"
#include "base/units.h"
#include "capture/ptrace/guards_linux.h"
#include "capture/ptrace/program_linux.h"
#include "capture/ptrace/visits_linux.h"

enum {
    RESUME_FLAG = 1 << 16, /* Of the saved flags: the processor sets it at a fault. */
    STOPPED_HOT_PERIODS = 2,
};
/* More than it takes to wake up only to be stopped. */
#define WAKING_NS (100 * NS_PER_US)

/* Copying costs by the byte, and what lies above a stack is often another. A thread's own data
 * sits at the top of its stack. */
static size_t stack_bytes(const struct traced_thread *thread,
                          const struct user_regs_struct *registers)
{
    const uint64_t tops[] = {registers->fs_base, thread->reading.first_stack_vaddr};
    uint64_t size_bytes = STOPS_STACK_COPY_BYTES;
    for (size_t i = 0; i < COUNT_OF(tops); i++) {
        if (tops[i] > registers->rsp)
            size_bytes = MIN(size_bytes, tops[i] - registers->rsp + sizeof(uint64_t));
    }
    return size_bytes;
}

static bool is_leaving_kernel(const struct traced_thread *thread,
                              const struct stopped_thread *stopped)
{
    return tracee_is_in_call(&stopped->registers) ||
           (thread->is_faulting && stopped->registers.eflags & RESUME_FLAG);
}

/* False if the thread counts as having been in user code. */
static bool tell_kernel_time(struct family *family, struct traced_thread *thread,
                             const struct stopped_thread *stopped)
{
    const struct thread_times *times = &thread->reading.times;
    bool is_in_call = tracee_is_in_call(&stopped->registers);
    if (!is_leaving_kernel(thread, stopped) ||
        sample_scale_doubts_kernel(&thread->scale, stopped->now_ns, times, is_in_call))
        return false;
    struct capture_event event = family_event(thread, CAPTURE_MISSED_TICK);
    event.cpu = thread->reading.cpu;
    uint64_t count = sample_scale_count_kernel(&thread->scale, stopped->now_ns, times, is_in_call);
    for (; count > 0; count--)
        family_tell(family, &event);
    return true;
}

static void tell_sample(struct family *family, struct traced_thread *thread,
                        const struct stopped_thread *stopped)
{
    const struct user_regs_struct *registers = &stopped->registers;
    uint64_t weight_ns =
        sample_scale_weigh(&thread->scale, stopped->now_ns, &thread->reading.times);
    if (!weight_ns)
        return;
    struct capture_sink sink = event_queue_sink(family->queue);
    struct capture_event event = family_event(thread, CAPTURE_SAMPLE);
    map_watch_require(&thread->process->maps, registers->rip, &event, &sink);
    struct capture_sample *sample =
        event_queue_begin_sample(family->queue, stack_bytes(thread, registers), event.time_ns);
    if (!sample)
        return;
    sample->cpu = thread->reading.cpu;
    sample->weight_ns = weight_ns;
    sample->is_displaced = is_leaving_kernel(thread, stopped);
    tracee_fill_sample(registers, sample);
    sample->stack.size_bytes = tracee_read(thread->tid, registers->rsp, (void *)sample->stack.data,
                                           sample->stack.size_bytes);
    event_queue_end_sample(family->queue, &event);
}

static void take_sample(struct family *family, struct traced_thread *thread,
                        const struct stopped_thread *stopped)
{
    if (!tell_kernel_time(family, thread, stopped))
        tell_sample(family, thread, stopped);
    sample_scale_pass(&thread->scale, os_clock_monotonic_ns(), &thread->reading.times);
}

/* A thread that has only woken since a look found it blocked is still in the same call. */
static uint64_t blocked_since_ns(const struct traced_thread *thread,
                                 const struct thread_reading *reading, uint64_t now_ns)
{
    bool has_only_woken = reading->turn_count == thread->reading.turn_count + 1 &&
                          reading->times.cpu_ns - thread->reading.times.cpu_ns < WAKING_NS;
    return thread->blocked_since_ns && has_only_woken ? thread->blocked_since_ns : now_ns;
}

static void inspect(struct family *family, struct traced_thread *thread,
                    const struct tracee_stop *stop)
{
    struct stopped_thread stopped = {
        .pid = thread->process->pid, .stop = stop, .leaves_at_once = thread->process->is_visited};
    if (!tracee_get_registers(thread->tid, &stopped.registers))
        return;
    struct thread_reading reading = thread->reading;
    thread_probe_read_times(&thread->probe, &reading);
    stopped.now_ns = os_clock_monotonic_ns();
    stopped.blocked_since_ns = blocked_since_ns(thread, &reading, stopped.now_ns);
    family_accept(family, thread, &reading);
    if (thread->wants_sample && !family->is_leaving)
        take_sample(family, thread, &stopped);
    call_repair_handle(&thread->repair, &stopped);
    family_warm(family, thread, stopped.now_ns + STOPPED_HOT_PERIODS * family->period_ns);
}

static void let_go(struct family *family, struct traced_thread *thread,
                   const struct tracee_stop *stop)
{
    bool is_watched = call_repair_is_watching(&thread->repair);
    thread->is_group_stopped = stop->kind == TRACEE_GROUP_STOPPED;
    thread->is_seized = is_watched || !thread->process->is_visited;
    if (thread->is_seized)
        tracee_resume(stop, is_watched);
    else
        tracee_detach(stop);
    thread->is_awaited = thread->wants_sample = false;
    thread->blocked_since_ns = 0;
    if (thread->is_group_stopped)
        family_set_blocked(family, thread, true);
    family_account(family, thread, false);
}

static void give_up(struct family *family, struct traced_thread *thread,
                    const struct tracee_stop *stop, enum program_kind kind)
{
    if (kind == PROGRAM_UNREADABLE || !program_repeat_exec(thread->tid))
        family_note(family, thread,
                    "was started under ptrace, so if it is set-uid it ran without its privileges; "
                    "record with sudo, or with --collector perf");
    tracee_detach(stop);
    family_end(family, thread);
}

static void handle_exec(struct family *family, struct traced_thread *thread,
                        const struct tracee_stop *stop)
{
    family_exec(family, thread);
    enum program_kind kind = program_classify(thread->tid, &family->programs);
    if (kind == PROGRAM_PRIVILEGED || kind == PROGRAM_UNREADABLE) {
        give_up(family, thread, stop, kind);
        return;
    }
    if (kind == PROGRAM_TRACING)
        visits_begin(family, thread);
    family_review_maps(family, thread);
    let_go(family, thread, stop);
}

static void handle_birth(struct family *family, struct traced_thread *creator, uint32_t tid)
{
    if (!roster_find(&family->threads, tid))
        family_adopt(family, tid, creator);
    if (roster_find(&family->processes, tid))
        guards_expect(family, creator, SIGCHLD);
}

static void handle_end(struct family *family, uint32_t tid)
{
    struct traced_thread *thread = roster_find(&family->threads, tid);
    if (thread) {
        family_refresh(family, thread);
        family_end(family, thread);
    }
    tracee_reap(tid);
}

void stops_handle(struct family *family, const struct tracee_stop *stop)
{
    if (stop->kind == TRACEE_ENDED) {
        handle_end(family, stop->tid);
        return;
    }
    bool is_exec = stop->kind == TRACEE_EXECED;
    struct traced_thread *thread = is_exec ? roster_find(&family->threads, stop->other_tid) : NULL;
    thread = thread ? thread : roster_find(&family->threads, stop->tid);
    thread = thread ? thread : family_adopt(family, stop->tid, NULL);
    if (!thread) {
        tracee_detach(stop);
    } else if (is_exec) {
        handle_exec(family, thread, stop);
    } else {
        inspect(family, thread, stop);
        thread->is_awaited = true; /* Nothing is to ask it for another stop meanwhile. */
        if (stop->kind == TRACEE_CLONED)
            handle_birth(family, thread, stop->other_tid);
        if (stop->signal)
            guards_expect(family, thread, stop->signal);
        let_go(family, thread, stop);
    }
}
