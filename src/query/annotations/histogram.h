/* histogram.h: how long the tasks or frames that a query keeps took. */
#pragma once

#include "analysis/durations.h"
#include "query/query.h"

struct histogram_bin {
    uint64_t from_ns, to_ns; /* `to_ns` itself is outside. */
    uint64_t count;
    uint64_t slowest_id, slowest_start_ns, slowest_ns;
};

struct histogram {
    struct report *report; /* For warnings. */
    struct histogram_bin whole;
    uint64_t total_ns, min_ns, p50_ns, p99_ns;
    VEC(struct histogram_bin) bins; /* Each is wider than the last by about the same factor. */
};

/* `table` is TABLE_TASKS or TABLE_FRAMES. */
struct error *histogram_create(const struct profile *profile, const struct query *query,
                               enum table table, size_t bin_limit, struct histogram **out);
void histogram_destroy(struct histogram *histogram);
DEFINE_CLEANUP(histogram, histogram_destroy)
