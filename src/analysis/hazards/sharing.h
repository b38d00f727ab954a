/* sharing.h: cache lines that go back and forth between the threads of a process.
 *
 * A thread's access is a hit if the thread used that line in an earlier burst, another thread has
 * used it since, and one of the two writes. So data that is handed over once, or only read, is
 * none. The sharing is true if the two threads use the same bytes, and false if they use none.
 * A zeroed model is ready. Its memory is bounded. Threads: no locking. */
#pragma once

#include "analysis/hazards/hit.h"

struct burst_origin {
    uint64_t time_ns;
    uint32_t process, thread, cpu;
};

/* All that one instruction did to one line in one burst. */
struct touch {
    struct burst_origin origin;
    struct burst_access access; /* The first. */
    uint64_t line, byte_mask;
    uint64_t previous; /* The number of the touch before it with the same hash, or 0. */
    uint32_t count;
};

struct sharing_model {
    struct touch *history; /* A ring. Touches are numbered from 1. */
    uint64_t *latest;      /* By the hash of a line: the number of its last touch. */
    uint64_t touch_count;
    VEC(struct touch) fresh;
    VEC(const struct touch *) rivals;
};

/* Appends the burst's hits to the list, which is a VEC. Bursts must come in order of time. */
void sharing_find_hits(struct sharing_model *model, const struct burst *burst,
                       struct burst_origin origin, struct hit_list *out);
void sharing_release(struct sharing_model *model);
