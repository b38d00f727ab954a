#include "capture/ptrace/family_linux.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/os_clock.h"
#include "base/units.h"
#include "capture/proc_linux.h"

enum {
    NEW_THREAD_HOT_PERIODS = 4
};
/* It takes longer than this to swap one library for another. */
#define SHORTEST_RELOAD_NS (100 * NS_PER_US)

struct capture_event family_event(const struct traced_thread *thread, enum capture_kind kind)
{
    return (struct capture_event){.kind = kind,
                                  .pid = thread->process->pid,
                                  .tid = thread->tid,
                                  .time_ns = os_clock_monotonic_ns()};
}

void family_tell(struct family *family, const struct capture_event *event)
{
    struct capture_sink sink = event_queue_sink(family->queue);
    if (!family->is_leaving)
        capture_emit(&sink, event);
}

static void tell_name(struct family *family, const struct traced_thread *thread,
                      enum capture_kind kind, const char *name)
{
    struct capture_event event = family_event(thread, kind);
    event.name = name;
    family_tell(family, &event);
}

void family_note(struct family *family, const struct traced_thread *thread, const char *text)
{
    if (id_map_get(&family->given_notes, (uintptr_t)text))
        return;
    id_map_intern(&family->given_notes, (uintptr_t)text);
    CLEANUP(text_release) struct text note = {0};
    text_printf(&note, "%s %s", thread->reading.name, text);
    tell_name(family, thread, CAPTURE_NOTE, text_string(&note));
}

void family_warm(struct family *family, struct traced_thread *thread, uint64_t until_ns)
{
    thread->hot_until_ns = MAX(thread->hot_until_ns, until_ns);
    if (!roster_find(&family->hot, thread->tid))
        roster_add(&family->hot, thread->tid, thread);
}

static void unlist(struct family *family, struct traced_thread *thread)
{
    thread_probe_close(&thread->probe);
    roster_remove(&family->threads, thread->tid);
    if (roster_find(&family->hot, thread->tid))
        roster_remove(&family->hot, thread->tid);
}

/* Lists the thread under an id, and takes its first reading there. */
static void list(struct family *family, struct traced_thread *thread, uint32_t tid)
{
    thread->tid = tid;
    thread->probe = thread_probe_open(thread->process->pid, tid, family->descriptor_limit);
    roster_add(&family->threads, tid, thread);
    thread_probe_read_times(&thread->probe, &thread->reading);
    thread_probe_read_state(&thread->probe, &thread->reading);
    thread->looked_ns = os_clock_monotonic_ns();
}

static struct traced_thread *add(struct family *family, uint32_t pid, uint32_t tid)
{
    struct traced_thread *thread = MEMORY_NEW(struct traced_thread);
    thread->process = roster_find(&family->processes, pid);
    if (!thread->process) {
        thread->process = MEMORY_NEW(struct traced_process);
        thread->process->pid = pid;
        roster_add(&family->processes, pid, thread->process);
    }
    list(family, thread, tid);
    if (thread->process->thread_count++ == 0)
        thread->process->layout = thread->reading.layout;
    return thread;
}

static void remove_thread(struct family *family, struct traced_thread *thread)
{
    struct traced_process *process = thread->process;
    unlist(family, thread);
    free(thread);
    if (--process->thread_count > 0)
        return;
    roster_remove(&family->processes, process->pid);
    map_watch_release(&process->maps);
    free(process);
}

static void start_scale(struct family *family, struct traced_thread *thread,
                        const struct thread_times *before)
{
    /* A look stands for the whole interval, or short lives would lose their ends. */
    thread->scale = sample_scale_start(
        family->period_ns, family->round_ns ? family->round_ns : thread->looked_ns, before);
    thread->heated_cpu_ns = before->cpu_ns;
}

void family_set_blocked(struct family *family, struct traced_thread *thread, bool is_blocked)
{
    if (family->tells_states && is_blocked) /* The recorder will walk its stack. */
        family_review_maps(family, thread);
    struct capture_event event = family_event(thread, CAPTURE_STATE);
    event.state =
        (struct capture_state){is_blocked ? THREAD_BLOCKED : THREAD_RUNNING, .is_sampled = true};
    if (is_blocked)
        awake_ledger_block(&thread->awake, event.time_ns, &thread->reading.times);
    else if (thread->is_blocked)
        awake_ledger_wake(&thread->awake, event.time_ns);
    if (thread->is_blocked)
        event.state.earlier_ns =
            awake_ledger_take(&thread->awake, event.time_ns - thread->scale.looked_ns);
    if (family->tells_states && (is_blocked || thread->is_blocked))
        family_tell(family, &event);
    thread->is_blocked = is_blocked;
    thread->blocked_since_ns = is_blocked ? event.time_ns : 0;
}

void family_hold(struct family *family, uint32_t pid)
{
    struct traced_thread *thread = add(family, pid, pid);
    thread->is_seized = thread->process->is_held = true;
}

struct traced_thread *family_add_found(struct family *family, uint32_t pid, uint32_t tid)
{
    struct traced_thread *thread = add(family, pid, tid);
    start_scale(family, thread, &thread->reading.times);
    struct capture_event event = family_event(thread, CAPTURE_THREAD_FOUND);
    family_tell(family, &event);
    if (thread->reading.state == 'R')
        family_warm(family, thread, event.time_ns + NEW_THREAD_HOT_PERIODS * family->period_ns);
    else
        family_set_blocked(family, thread, true);
    return thread;
}

static void tell_program(struct family *family, struct traced_thread *thread)
{
    tell_name(family, thread, CAPTURE_EXEC, thread->reading.name);
    map_watch_release(&thread->process->maps);
    thread->process->layout = thread->reading.layout;
}

void family_review_maps(struct family *family, struct traced_thread *thread)
{
    struct capture_sink sink = event_queue_sink(family->queue);
    struct capture_event like = family_event(thread, CAPTURE_MAP);
    if (!family->is_leaving)
        map_watch_review(&thread->process->maps, &like, &sink);
}

struct traced_thread *family_add_born(struct family *family, uint32_t pid, uint32_t tid,
                                      struct traced_thread *creator)
{
    bool is_process = !roster_find(&family->processes, pid);
    if (is_process && creator) { /* The child inherits what the recorder knows by now. */
        creator->process->maps.is_suspect = true;
        family_review_maps(family, creator);
    }
    struct traced_thread *thread = add(family, pid, tid);
    start_scale(family, thread, &(struct thread_times){0});
    thread->process->seen_cpu_ns += thread->reading.times.cpu_ns;
    family_warm(family, thread, thread->looked_ns + NEW_THREAD_HOT_PERIODS * family->period_ns);
    struct capture_event event = family_event(thread, CAPTURE_THREAD_START);
    if (!creator) {
        tell_program(family, thread);
        family_review_maps(family, thread);
        return thread;
    }
    event.parent.pid = creator->process->pid;
    event.parent.tid = creator->tid;
    family_tell(family, &event);
    if (is_process) {
        map_watch_inherit(&thread->process->maps, &creator->process->maps);
        thread->process->layout = creator->process->layout;
    }
    if (strcmp(thread->reading.name, creator->reading.name) != 0)
        tell_name(family, thread, CAPTURE_RENAME, thread->reading.name);
    return thread;
}

static struct traced_thread *any_thread(const struct family *family, uint32_t pid)
{
    struct traced_thread *first = roster_find(&family->threads, pid);
    if (first)
        return first;
    VEC_EACH(entry, &family->threads.entries) {
        struct traced_thread *thread = entry->object;
        if (thread->process->pid == pid)
            return thread;
    }
    return NULL;
}

static struct traced_thread *add_tracee(struct family *family, uint32_t pid, uint32_t tid,
                                        struct traced_thread *creator)
{
    struct traced_thread *thread = family_add_born(family, pid, tid, creator);
    thread->is_seized = thread->is_awaited = true;
    return thread;
}

struct traced_thread *family_adopt(struct family *family, uint32_t tid,
                                   struct traced_thread *creator)
{
    /* The cheap way to learn that it is a thread of the same process. No signal is sent. */
    if (creator && syscall(SYS_tgkill, creator->process->pid, tid, 0) == 0)
        return add_tracee(family, creator->process->pid, tid, creator);
    CLEANUP(text_release) struct text status = {0};
    proc_read(&status, "/proc/%" PRIu32 "/status", tid);
    if (proc_number(&status, "TracerPid") != (uint64_t)getpid())
        return NULL;
    /* A new thread's first stop may be seen before that of its creator. */
    uint32_t pid = (uint32_t)proc_number(&status, "Tgid");
    if (!creator)
        creator = any_thread(family, pid == tid ? (uint32_t)proc_number(&status, "PPid") : pid);
    return add_tracee(family, pid, tid, creator);
}

void family_account(struct family *family, struct traced_thread *thread, bool is_final)
{
    struct capture_cpu_time time;
    if (thread->process->is_held ||
        !sample_scale_report(&thread->scale, &thread->reading.times, is_final, &time))
        return;
    struct capture_event event = family_event(thread, CAPTURE_CPU_TIME);
    event.cpu_time = time;
    event.cpu_time.cpu = thread->reading.cpu;
    family_tell(family, &event);
}

/* Each of thousands of idle threads faults as it starts, and is seen to have done so much later. */
static bool may_have_loaded_code(const struct family *family, const struct traced_thread *thread,
                                 const struct thread_reading *reading)
{
    return reading->fault_count != thread->reading.fault_count &&
           (reading->times.cpu_ns - thread->reading.times.cpu_ns >= SHORTEST_RELOAD_NS ||
            roster_find(&family->hot, thread->tid));
}

void family_accept(struct family *family, struct traced_thread *thread,
                   const struct thread_reading *reading)
{
    struct traced_process *process = thread->process;
    process->maps.is_suspect |= may_have_loaded_code(family, thread, reading);
    if (reading->mapped_bytes != thread->reading.mapped_bytes) { /* gVisor counts no faults. */
        process->maps.is_suspect |= reading->mapped_bytes != process->mapped_bytes;
        process->mapped_bytes = reading->mapped_bytes;
    }
    process->seen_cpu_ns += reading->times.cpu_ns - thread->reading.times.cpu_ns;
    if (strcmp(reading->name, thread->reading.name) != 0 && !process->is_held)
        tell_name(family, thread, CAPTURE_RENAME, reading->name);
    thread->reading = *reading;
}

void family_refresh(struct family *family, struct traced_thread *thread)
{
    struct thread_reading reading = thread->reading;
    thread_probe_read_times(&thread->probe, &reading);
    thread_probe_read_state(&thread->probe, &reading);
    family_accept(family, thread, &reading);
}

static void remove_siblings(struct family *family, const struct traced_thread *thread)
{
    for (size_t i = family->threads.entries.count; i-- > 0 && thread->process->thread_count > 1;) {
        struct traced_thread *other = family->threads.entries.items[i].object;
        if (other != thread && other->process == thread->process) {
            family_account(family, other, true);
            remove_thread(family, other);
        }
    }
}

void family_exec(struct family *family, struct traced_thread *thread)
{
    remove_siblings(family, thread);
    uint32_t old_tid = thread->tid, pid = thread->process->pid;
    uint64_t cpu_ns = thread->reading.times.cpu_ns;
    unlist(family, thread);
    list(family, thread, pid);
    thread->process->seen_cpu_ns += thread->reading.times.cpu_ns - cpu_ns;
    thread->tid = old_tid; /* The recorder knows it so until the exec. */
    family_account(family, thread, true);
    thread->tid = pid;

    thread->process->is_held = thread->wants_sample = false;
    thread->repair = (struct call_repair){0};
    thread->is_blocked = false;
    start_scale(family, thread, &thread->reading.times);
    family_warm(family, thread, thread->looked_ns + NEW_THREAD_HOT_PERIODS * family->period_ns);
    tell_program(family, thread);
}

void family_end(struct family *family, struct traced_thread *thread)
{
    family_account(family, thread, true);
    struct capture_event event = family_event(thread, CAPTURE_THREAD_END);
    if (!thread->process->is_held)
        family_tell(family, &event);
    remove_thread(family, thread);
}
