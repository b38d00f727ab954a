#include "capture/perf/thread_clocks_linux.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "base/cleanup.h"
#include "base/memory.h"
#include "base/os_clock.h"
#include "base/units.h"
#include "capture/thread_probe_linux.h"

#define REPORT_EVERY_NS (50 * NS_PER_MS)
/* Reading an account takes about 30 us, which this keeps to a small share of the thread's time. */
#define WORTH_READING_NS (20 * NS_PER_MS)
/* An account that is read later than this includes time whose samples still wait in the rings. */
#define LATEST_READING_NS (2 * NS_PER_MS)

struct thread_clock {
    uint32_t pid, tid, cpu;
    uint64_t running_since_ns; /* 0 while it is off the CPU. */
    uint64_t unreported_ns, period_left_ns;
    uint64_t reported_cpu_ns, reported_system_ns;
    struct thread_probe probe;
    bool has_account; /* False where the kernel's account covers more than we saw. */
};

/* Opening a thread's files costs more than reading them, but the target's modules need most of the
 * descriptors. */
static int descriptor_limit(void)
{
    struct rlimit files = {0};
    getrlimit(RLIMIT_NOFILE, &files);
    return (int)MIN(files.rlim_cur / 4, INT_MAX);
}

static void close_probe(struct thread_clock *thread)
{
    if (thread->probe.tid)
        thread_probe_close(&thread->probe);
}

static void count_thread(struct thread_clocks *clocks, const struct thread_clock *thread,
                         int change)
{
    if (thread->tid == thread->pid)
        return;
    uint32_t count = id_map_get(&clocks->later_counts, thread->pid) + (uint32_t)change;
    if (count)
        id_map_put(&clocks->later_counts, thread->pid, count);
    else
        id_map_remove(&clocks->later_counts, thread->pid);
}

static void renew(struct thread_clocks *clocks, struct thread_clock *thread,
                  struct thread_clock renewed)
{
    close_probe(thread);
    count_thread(clocks, thread, -1);
    *thread = renewed;
    count_thread(clocks, thread, 1);
}

static struct thread_clock *find(struct thread_clocks *clocks, const struct capture_event *event)
{
    struct thread_clock *thread = roster_find(&clocks->by_tid, event->tid);
    if (!thread) {
        thread = MEMORY_NEW(struct thread_clock);
        renew(clocks, thread, (struct thread_clock){.pid = event->pid, .tid = event->tid});
        roster_add(&clocks->by_tid, event->tid, thread);
    }
    return thread;
}

static void advance(struct thread_clock *thread, uint64_t now_ns)
{
    if (thread->running_since_ns && now_ns > thread->running_since_ns) {
        thread->unreported_ns += now_ns - thread->running_since_ns;
        thread->running_since_ns = now_ns;
    }
}

void thread_clocks_switch(struct thread_clocks *clocks, const struct capture_event *event,
                          uint32_t cpu, bool is_running)
{
    struct thread_clock *thread = find(clocks, event);
    thread->cpu = cpu;
    if (!is_running)
        advance(thread, event->time_ns);
    thread->running_since_ns = is_running ? event->time_ns : 0;
}

uint64_t *thread_clocks_period_left(struct thread_clocks *clocks, const struct capture_event *event)
{
    return &find(clocks, event)->period_left_ns;
}

static void emit(const struct thread_clock *thread, uint64_t now_ns, struct capture_cpu_time time,
                 const struct capture_sink *sink)
{
    time.cpu = thread->cpu;
    capture_emit(sink, &(struct capture_event){.kind = CAPTURE_CPU_TIME,
                                               .pid = thread->pid,
                                               .tid = thread->tid,
                                               .time_ns = now_ns,
                                               .cpu_time = time});
}

static void emit_final(struct thread_clock *thread, uint64_t now_ns,
                       const struct capture_sink *sink)
{
    advance(thread, now_ns);
    /* Short threads can share a timer, so that a missing sample says nothing about the kernel. */
    bool has_own_timer = thread->tid == thread->pid || thread->reported_cpu_ns;
    struct capture_cpu_time time = {.cpu_ns = thread->unreported_ns,
                                    .system_ns = has_own_timer ? thread->unreported_ns : 0,
                                    .is_final = true};
    emit(thread, now_ns, time, sink);
}

static void end_thread(struct thread_clocks *clocks, struct thread_clock *thread, uint64_t now_ns,
                       const struct capture_sink *sink)
{
    emit_final(thread, now_ns, sink);
    close_probe(thread);
    count_thread(clocks, thread, -1);
    roster_remove(&clocks->by_tid, thread->tid);
    free(thread);
}

/* The thread that calls exec takes the process's id, and its old one never ends by itself. */
static void restart_process(struct thread_clocks *clocks, const struct capture_event *exec,
                            const struct capture_sink *sink)
{
    for (size_t i = clocks->by_tid.entries.count;
         i-- > 0 && id_map_get(&clocks->later_counts, exec->pid);) {
        struct thread_clock *thread = clocks->by_tid.entries.items[i].object;
        if (thread->pid == exec->pid && thread->tid != exec->tid)
            end_thread(clocks, thread, exec->time_ns, sink);
    }
    struct thread_clock *thread = find(clocks, exec);
    emit_final(thread, exec->time_ns, sink);
    /* The kernel's account carries on from the old program, and cannot be split exactly. */
    renew(clocks, thread,
          (struct thread_clock){.pid = exec->pid,
                                .tid = exec->tid,
                                .cpu = thread->cpu,
                                .running_since_ns = exec->time_ns});
}

void thread_clocks_observe(struct thread_clocks *clocks, const struct capture_event *event,
                           const struct capture_sink *sink)
{
    if (event->kind == CAPTURE_THREAD_START) {
        renew(clocks, find(clocks, event),
              (struct thread_clock){.pid = event->pid, .tid = event->tid, .has_account = true});
    } else if (event->kind == CAPTURE_THREAD_FOUND) {
        find(clocks, event);
    } else if (event->kind == CAPTURE_THREAD_END) {
        end_thread(clocks, find(clocks, event), event->time_ns, sink);
    } else if (event->kind == CAPTURE_EXEC) {
        restart_process(clocks, event, sink);
    } else if (event->kind == CAPTURE_LOST_RECORDS) {
        VEC_EACH(entry, &clocks->by_tid.entries) {
            struct thread_clock *thread = entry->object;
            /* Any of them may have left the CPU unseen, or have run unseen. */
            thread->running_since_ns = 0;
        }
    } else if (event->kind == CAPTURE_SAMPLE) {
        struct thread_clock *thread = find(clocks, event);
        thread->cpu = event->sample->cpu;
        if (!thread->running_since_ns)
            thread->running_since_ns = event->time_ns;
    }
}

static uint64_t growth(uint64_t *reported_ns, uint64_t total_ns)
{
    uint64_t grown_ns = total_ns > *reported_ns ? total_ns - *reported_ns : 0;
    *reported_ns += grown_ns;
    return grown_ns;
}

static void report_thread(struct thread_clock *thread, uint64_t now_ns,
                          const struct capture_sink *sink)
{
    if (!thread->probe.tid)
        thread->probe = thread_probe_open(thread->pid, thread->tid, descriptor_limit());
    struct thread_reading reading = {0};
    thread_probe_read_times(&thread->probe, &reading);
    if (!thread_probe_read_state(&thread->probe, &reading))
        return;
    struct capture_cpu_time time = {
        .cpu_ns = growth(&thread->reported_cpu_ns, reading.times.cpu_ns),
        .system_ns = growth(&thread->reported_system_ns, reading.times.system_ns)};
    if (!thread->has_account) {
        time.cpu_ns = MIN(time.cpu_ns, thread->unreported_ns);
        time.system_ns = MIN(time.system_ns, time.cpu_ns);
        thread->has_account = true;
    }
    thread->unreported_ns = 0;
    emit(thread, now_ns, time, sink);
}

void thread_clocks_report(struct thread_clocks *clocks, uint64_t now_ns,
                          const struct capture_sink *sink)
{
    if (now_ns - clocks->last_report_ns < REPORT_EVERY_NS)
        return;
    VEC_EACH(entry, &clocks->by_tid.entries) {
        struct thread_clock *thread = entry->object;
        advance(thread, now_ns);
        if (thread->unreported_ns < WORTH_READING_NS)
            continue;
        if (os_clock_monotonic_ns() - now_ns > LATEST_READING_NS)
            return; /* The next drain goes on with the rest. */
        report_thread(thread, now_ns, sink);
    }
    clocks->last_report_ns = now_ns;
}

void thread_clocks_finish(struct thread_clocks *clocks, uint64_t now_ns,
                          const struct capture_sink *sink)
{
    while (clocks->by_tid.entries.count)
        end_thread(clocks, clocks->by_tid.entries.items[0].object, now_ns, sink);
}

void thread_clocks_release(struct thread_clocks *clocks)
{
    VEC_EACH(entry, &clocks->by_tid.entries) {
        close_probe(entry->object);
        free(entry->object);
    }
    roster_release(&clocks->by_tid);
    id_map_release(&clocks->later_counts);
}
