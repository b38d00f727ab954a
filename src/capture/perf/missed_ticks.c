#include "capture/perf/missed_ticks.h"

void missed_ticks_run(struct missed_ticks *ticks, const struct capture_event *event,
                      uint64_t left_ns)
{
    ticks->pid = event->pid;
    ticks->tid = event->tid;
    ticks->due_ns = event->time_ns + left_ns;
}

uint64_t missed_ticks_stop(struct missed_ticks *ticks, uint64_t time_ns)
{
    uint64_t left_ns = ticks->due_ns > time_ns ? ticks->due_ns - time_ns : ticks->period_ns;
    ticks->due_ns = 0;
    return left_ns;
}

void missed_ticks_settle(struct missed_ticks *ticks, uint64_t next_sample_ns,
                         const struct capture_sink *sink)
{
    uint64_t due_ns = ticks->due_ns;
    bool is_sampled = next_sample_ns < due_ns + ticks->period_ns / 2;
    ticks->due_ns = is_sampled ? 0 : due_ns + ticks->period_ns;
    if (!is_sampled)
        capture_emit(sink, &(struct capture_event){.kind = CAPTURE_MISSED_TICK,
                                                   .pid = ticks->pid,
                                                   .tid = ticks->tid,
                                                   .time_ns = due_ns,
                                                   .cpu = ticks->cpu});
}
