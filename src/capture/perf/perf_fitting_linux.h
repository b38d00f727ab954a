/* perf_fitting_linux.h: puts the decisions of copy_fit.h into effect.
 *
 * The size of an open event's copy cannot be changed. So the events with the full copy rest, while
 * others that are opened on the living threads stand in. Opening those only when needed keeps them
 * from making every fork dearer. */
#pragma once

#include "capture/perf/copy_fit.h"
#include "capture/perf/perf_streams_linux.h"
#include "capture/perf/thread_clocks_linux.h"

/* Set the first three, and leave the rest zeroed. */
struct perf_fitting {
    struct perf_streams *streams;
    const struct thread_clocks *threads;
    struct perf_event_attr event; /* The one with the full copy. */

    struct copy_fit fit;
    uint32_t copy_bytes; /* In effect; 0 for the full copy. */
    bool has_given_up, has_seen_birth;
    uint64_t restored_ns;
};

/* Call with each event that is delivered. */
void perf_fitting_observe(struct perf_fitting *fitting, const struct capture_event *event);
/* Call after each drain, with what its samples needed. */
void perf_fitting_apply(struct perf_fitting *fitting, struct stack_use use);
