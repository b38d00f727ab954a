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
};

/* A frame that never ended has no duration, and is left out. */
void frame_statistics_add(struct frame_statistics *statistics, const struct profile *profile,
                          const struct frame_row *frame);
/* Adds a section with the `limit` domains of most time, unless there are no frames. */
void frame_statistics_tell(struct frame_statistics *statistics, const char *title, size_t limit,
                           struct report *report);
void frame_statistics_release(struct frame_statistics *statistics);
