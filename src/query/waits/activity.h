/* activity.h: how many threads were running, and how many were ready, at each moment of a query's
 * range. Of its filters, only those on threads and processes count. */
#pragma once

#include "query/query.h"
#include "query/waits/wait_doubts.h"

/* Averages over a short time. */
struct activity_bin {
    double running, ready;
    bool is_paused;
};

struct activity {
    uint64_t from_ns, to_ns, bin_ns;
    VEC(struct activity_bin) bins;
    uint64_t cpu_count; /* That the target could use. */
    uint64_t ready_ns;
    struct wait_doubts waits;
};

/* Release `out` also after a failure. */
struct error *activity_find(const struct profile *profile, const struct query *query,
                            struct report *report, struct activity *out);
void activity_release(struct activity *activity);

/* NULL outside the range. */
static inline const struct activity_bin *activity_at(const struct activity *activity,
                                                     uint64_t time_ns)
{
    bool is_inside = time_ns >= activity->from_ns && time_ns < activity->to_ns;
    return is_inside ? &activity->bins.items[(time_ns - activity->from_ns) / activity->bin_ns]
                     : NULL;
}

struct activity_totals {
    VEC(uint64_t) ns_by_cores;
    uint64_t recorded_ns;
    uint64_t serial_ns;         /* One thread was running or ready. */
    uint64_t oversubscribed_ns; /* More were than there are CPUs. */
    uint64_t denied_ns;         /* Ready time for which the target had CPUs to spare. */
    double average_cores, most_runnable;
};

/* The caller releases `ns_by_cores`. */
struct activity_totals activity_total(const struct activity *activity);
