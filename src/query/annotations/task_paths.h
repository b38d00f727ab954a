/* task_paths.h: what was open at a sample, apart from which instances those were. Most keys need no
 * more, and there are few paths however long the run. A profile finds them once.
 * Threads: any number may share them, unless they have a stream. */
#pragma once

#include "query/annotations/task_path_stream.h"
#include "query/query.h"

/* As in TASK_STACKS. */
struct task_path {
    uint32_t parent, type, group, track;
};

struct task_paths {
    VEC(struct task_path) list; /* Path 0 is that of no task. */
    uint32_t *by_task_stack;
    struct task_path_stream *stream; /* In place of that, for a query that saves memory. */
    struct profile_scan scan;        /* Holds the damage. */
};

/* Makes the paths ahead of the first query that needs them. */
void task_paths_prepare(const struct profile *profile);
/* Warns of damage. A view of annotations has no samples, and gets path 0 alone. */
const struct task_paths *task_paths_for(const struct profile *profile, const struct query *query,
                                        struct report *report);

static inline uint32_t task_paths_of(const struct task_paths *paths,
                                     const struct sample_row *sample)
{
    return paths->stream ? task_path_stream_find(paths->stream, sample->task_stack)
                         : paths->by_task_stack[sample->task_stack];
}
