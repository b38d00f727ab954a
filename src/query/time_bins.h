/* time_bins.h: the CPU time that a query keeps, in equal parts of its range. */
#pragma once

#include "query/query.h"

struct time_bins {
    uint64_t from_ns, width_ns;
    size_t count;
    uint64_t *cpu_ns; /* In the report's arena. */
};

/* `count` is at least 1. The report gets the warnings. */
struct error *time_bins_make(const struct profile *profile, const struct query *query, size_t count,
                             struct report *report, struct time_bins *out);
