/* lane.h: one row of a timeline: spans that do not overlap, at about 9 bytes each. It can be drawn
 * in a time that depends far more on the pixels than on the spans. A zeroed lane is empty. */
#pragma once

#include "base/text.h"
#include "base/vec.h"
#include "query/timeline/viewport.h"

struct lane_span {
    uint64_t start_ns, end_ns;
    uint64_t id, label;
};

/* One span, or several in a row. */
struct lane_run {
    struct lane_span span; /* Covers them all, with the id and label of the longest. */
    uint64_t count, busy_ns, longest_ns;
};

struct lane_runs {
    VEC(struct lane_run) list;
};

struct lane_chunk {
    struct lane_run whole;
    size_t offset_bytes;
};

struct lane {
    struct lane_span earliest;
    VEC(struct lane_chunk) chunks; /* The latest comes first. */
    struct text packed;
};

static inline bool lane_has_room(const struct lane *lane, const struct lane_span *span)
{
    return lane->chunks.count == 0 || span->end_ns <= lane->earliest.start_ns;
}

/* Spans are added from the last to the first, and must have room. */
void lane_prepend(struct lane *lane, const struct lane_span *span);
void lane_release(struct lane *lane);

/* Replaces `out` with what is in view, in order of time. Neighbours that are too narrow to tell
 * apart become one run. */
void lane_draw(const struct lane *lane, const struct viewport *viewport, struct lane_runs *out);
void lane_runs_release(struct lane_runs *runs);
bool lane_holds(const struct lane *lane, uint64_t id, uint64_t start_ns);
