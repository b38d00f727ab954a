/* late_ends.h: holds back the ends of threads. The kernel reports an end before the thread has torn
 * down its memory, and where whole CPUs are sampled that work still gives samples.
 * A zeroed one is empty. */
#pragma once

#include "base/id_map.h"
#include "base/vec.h"
#include "capture/event.h"

struct late_end {
    uint32_t pid, tid;
    uint64_t time_ns;
    bool is_void;
};

struct late_ends {
    VEC(struct late_end) all;
    size_t done_count;
    uint32_t dropped_count;      /* Of those that were before the first in `all`. */
    struct id_map serial_by_tid; /* Counting from 1. */
};

void late_ends_release(struct late_ends *ends);

/* Passes the event on, after the ends that are due or that it supersedes, or keeps it. */
void late_ends_pass(struct late_ends *ends, const struct capture_event *event,
                    const struct capture_sink *sink);
/* Gives out those that are due at that time. */
void late_ends_advance(struct late_ends *ends, uint64_t time_ns, const struct capture_sink *sink);
