/* frame_statistics.h: the count and percentiles of each domain's frames, for a reader. */
#pragma once

#include "analysis/durations.h"
#include "base/interner.h"
#include "profile/profile.h"
#include "query/report.h"

struct domain_frames {
    const char *name;
    struct durations durations;
    uint64_t slowest_number;
};

/* A zeroed one is empty. */
struct frame_statistics {
    struct interner names;
    VEC(struct domain_frames) domains;
    uint32_t latest_string, latest_id;
};

/* What the next reads. */
#define FRAME_STATISTICS_COLUMNS                                                           \
    (COLUMN_OF(frame, duration_ns) | COLUMN_OF(frame, number) | COLUMN_OF(frame, domain) | \
     COLUMN_OF(frame, flags))

/* A frame that never ended has no duration, and is left out. */
void frame_statistics_add(struct frame_statistics *statistics, const struct profile *profile,
                          const struct frame_row *frame);
/* Adds a section with the `limit` domains of most time, unless there are no frames. */
void frame_statistics_tell(struct frame_statistics *statistics, const char *title, size_t limit,
                           struct report *report);
void frame_statistics_release(struct frame_statistics *statistics);
