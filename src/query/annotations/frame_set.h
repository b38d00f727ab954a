/* frame_set.h: the frames that a query means, and which of them are hitches.
 *
 * A sample is in one frame, so that grouping changes no total. Where several domains have frames, a
 * filter on `domain` chooses among them. Failing that, a filter on `frame` is an error, grouping by
 * `domain` keeps them all, and anything else takes the domain whose frames last longest together.
 */
#pragma once

#include "base/dense_map.h"
#include "query/annotations/spans.h"
#include "query/query.h"

/* The slowest 1% of the frames, rounded up, are slow. Frames that never ended, that the time range
 * cuts, or that the filters on frames and processes drop, are unranked. */
enum pace {
    PACE_UNRANKED,
    PACE_USUAL,
    PACE_SLOW,
    PACE_COUNT
};

struct frame_set {
    struct spans spans;
    /* These are set by frame_set_rank(). */
    struct dense_map paces; /* By instance id. */
    uint64_t counts[PACE_COUNT], totals_ns[PACE_COUNT];
};

/* How many of that many ranked frames are slow. */
size_t frame_set_slow_count(size_t ranked_count);

/* Whether the query's filters or grouping place samples in frames. */
bool frame_set_is_used(const struct query *query);
/* Whether its grouping by `domain` means the frame's, and not the task's. */
bool frame_set_gives_domain(const struct query *query);

/* Release `out` also after a failure. */
struct error *frame_set_load(const struct profile *profile, const struct query *query,
                             struct report *report, struct frame_set *out);
struct error *frame_set_rank(const struct profile *profile, const struct query *query,
                             struct report *report, struct frame_set *set);
void frame_set_release(struct frame_set *set);
