/* lane.h: one row of a timeline: spans that do not overlap, at about 9 bytes each. It can be drawn
 * in a time that depends far more on the pixels than on the spans. A zeroed lane is empty. */
#pragma once

#include <stdbool.h>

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
    union {
        size_t offset_bytes; /* In `packed`. */
        size_t block;        /* In an outline: the block of TASKS that holds its spans. */
    };
};

struct lane {
    struct lane_span earliest;
    VEC(struct lane_chunk) chunks; /* The latest comes first. */
    struct text packed;
    bool is_outline; /* See outline.h. Nothing is packed, so it cannot grow or be drawn alone. */
    uint64_t widest_ns, longest_ns; /* In an outline: of its chunks of several spans. */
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
/* The latest chunk that starts no later than that, or the count of chunks. */
size_t lane_find_chunk(const struct lane *lane, uint64_t time_ns);
/* The chunks that reach into the view: gives the first, and the one after the last. */
size_t lane_find_chunks(const struct lane *lane, const struct viewport *viewport, size_t *end_out);

static inline bool lane_span_is_in(const struct lane_span *span, const struct viewport *viewport)
{
    return span->start_ns <= viewport->to_ns && span->end_ns >= viewport->from_ns;
}

static inline struct lane_run lane_run_of(const struct lane_span *span)
{
    uint64_t duration_ns = span->end_ns - span->start_ns;
    return (struct lane_run){*span, 1, duration_ns, duration_ns};
}

static inline void lane_run_prepend(struct lane_run *run, const struct lane_run *earlier)
{
    run->span.start_ns = earlier->span.start_ns;
    run->count += earlier->count;
    run->busy_ns += earlier->busy_ns;
    if (earlier->longest_ns >= run->longest_ns) {
        run->longest_ns = earlier->longest_ns;
        run->span.id = earlier->span.id;
        run->span.label = earlier->span.label;
    }
}

/* Takes the pieces of a lane from the last to the first, and merges those that are too narrow. */
struct lane_painter {
    struct viewport viewport;
    uint64_t narrow_ns, run_ns;
    struct lane_runs *out;
    struct lane_run *growing; /* The last run, if it may take more. */
};

struct lane_painter lane_painter_for(const struct viewport *viewport, struct lane_runs *out);
/* Puts the runs in order of time. */
void lane_painter_finish(struct lane_painter *painter);

/* Whether these spans would become one run anyway. */
static inline bool lane_painter_takes_whole(const struct lane_painter *painter,
                                            const struct lane_run *run)
{
    return run->span.end_ns - run->span.start_ns <= painter->run_ns &&
           run->longest_ns < painter->narrow_ns &&
           run->span.start_ns >= painter->viewport.from_ns &&
           run->span.end_ns <= painter->viewport.to_ns;
}

static inline void lane_paint(struct lane_painter *painter, const struct lane_run *piece)
{
    bool is_narrow = piece->longest_ns < painter->narrow_ns;
    if (is_narrow && painter->growing &&
        painter->growing->span.end_ns - piece->span.start_ns <= painter->run_ns) {
        lane_run_prepend(painter->growing, piece);
        return;
    }
    struct lane_run *added = VEC_PUSH(&painter->out->list, *piece);
    painter->growing = is_narrow ? added : NULL;
}
