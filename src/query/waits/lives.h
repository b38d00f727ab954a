/* lives.h: when each thread was alive and recorded, within a query's range. */
#pragma once

#include "profile/paused_spans.h"
#include "query/key.h"
#include "query/query.h"

struct life {
    uint64_t start_ns, end_ns; /* Since the target started. Both are 0 if it is left out. */
    uint64_t recorded_ns;      /* Without pauses. */
};

struct lives {
    struct life *by_thread;
    bool are_whole; /* No filter keeps only part of a thread's time. */
};

/* Of the threads that the filters on threads and processes keep. They live in the report's arena.
 */
struct error *lives_find(const struct profile *profile, const struct query *query,
                         struct report *report, struct lives *out);

/* Whether a key has one value for all of a thread's time. */
static inline bool lives_share_key(const struct key *key)
{
    return key->facet == FACET_THREAD || key->facet == FACET_PROCESS;
}
