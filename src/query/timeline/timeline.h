/* timeline.h: all annotations of a profile, laid out on tracks for drawing at any scale.
 * Threads: immutable once made, so any number may share it. */
#pragma once

#include "profile/paused_spans.h"
#include "query/annotations/task_types.h"
#include "query/timeline/id_ranges.h"
#include "query/timeline/tracks.h"

struct timeline_name {
    const char *name;
    uint32_t domain;
};

/* The label of a task or marker is its place in `names`. That of a frame is twice its number, plus
 * one if it is slow. */
struct timeline {
    const struct profile *profile;
    struct report *report; /* For warnings. */
    struct tracks tracks;
    struct task_types types;
    VEC(struct timeline_name) names;
    const struct paused_span *pauses;
    size_t pause_count;
    struct id_ranges id_ranges;
};

struct timeline *timeline_create(const struct profile *profile);
void timeline_destroy(struct timeline *timeline);

/* A row's place in time, and its id. */
struct lane_span timeline_span(const struct profile_scan *scan, uint64_t start_ns,
                               uint64_t duration_ns, uint64_t id);

static inline struct lane_span timeline_times(const struct profile_part *part, uint64_t start_ns,
                                              uint64_t duration_ns)
{
    uint64_t end_ns = start_ns + MIN(duration_ns, UINT64_MAX - start_ns);
    return (struct lane_span){tracks_time(part, start_ns), .end_ns = tracks_time(part, end_ns)};
}

/* What it takes to draw a task. */
#define TIMELINE_TASK_COLUMNS                                                  \
    (COLUMN_OF(task, start_ns) | COLUMN_OF(task, id) | COLUMN_OF(task, type) | \
     COLUMN_OF(task, thread) | COLUMN_OF(task, fiber) | COLUMN_OF(task, track))

/* `id_base` is the part's annotation_id_base(). */
static inline struct lane_span timeline_task_span(const struct timeline *timeline,
                                                  const struct profile_part *part, uint64_t id_base,
                                                  const struct task_row *task)
{
    struct lane_span span = timeline_times(part, task->start_ns, task->duration_ns);
    span.id = task->id ? id_base + task->id : 0;
    span.label = timeline->types.first_alike[task->type];
    return span;
}
