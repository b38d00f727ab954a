/* durations.h: the count, sum, extremes and percentiles of any number of durations, in bounded
 * memory. A zeroed set is empty. Threads: no locking. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/vec.h"

enum {
    /* Percentiles are exact up to this count, and within 0.05% beyond it. */
    DURATIONS_EXACT_LIMIT = 100000
};

struct durations {
    uint64_t count, total_ns, min_ns, max_ns;
    VEC(uint32_t) short_ns; /* Up to the limit: each duration that fits. */
    /* Each of the others, or beyond the limit the count in each bucket of a histogram. */
    VEC(uint64_t) values;
};

void durations_add(struct durations *durations, uint64_t duration_ns);
/* The least duration that `percent` of all do not exceed. 0 for an empty set. */
uint64_t durations_percentile_ns(const struct durations *durations, unsigned percent);
void durations_release(struct durations *durations);

static inline bool durations_are_exact(const struct durations *durations)
{
    return durations->count <= DURATIONS_EXACT_LIMIT;
}
