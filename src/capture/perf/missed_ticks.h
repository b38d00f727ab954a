/* missed_ticks.h: works out when one CPU's timer went off without giving a sample. Where the kernel
 * may not be sampled, those are the moments at which the thread was in it. */
#pragma once

#include "capture/event.h"

/* Set `period_ns` and `cpu`, and leave the rest zeroed. */
struct missed_ticks {
    uint64_t period_ns;
    uint32_t cpu, pid, tid;
    uint64_t due_ns; /* 0 while no thread runs, or a sample is known to be on its way. */
};

/* For a sample, `left_ns` is the period. */
void missed_ticks_run(struct missed_ticks *ticks, const struct capture_event *event,
                      uint64_t left_ns);
/* Gives what is left of the period, for when the thread runs again. */
uint64_t missed_ticks_stop(struct missed_ticks *ticks, uint64_t time_ns);

/* Settles the tick that is due. `next_sample_ns` is the time of the CPU's next sample, or
 * UINT64_MAX. */
void missed_ticks_settle(struct missed_ticks *ticks, uint64_t next_sample_ns,
                         const struct capture_sink *sink);
