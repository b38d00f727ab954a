/* instance_index.h: what is known of the instances that others refer to: parents in another
 * block, the owners of metadata and markers, the ends of relations, and the ancestors of all those.
 * Other instances take no memory. */
#pragma once

#include "base/dense_map.h"
#include "query/annotations/task_types.h"
#include "query/query.h"

struct instance {
    enum table
        table;       /* TABLE_TASKS, TABLE_FRAMES, TABLE_MARKERS, or TABLE_NONE if it has no row. */
    uint32_t label;  /* A task's type, a frame's number or a marker's name. */
    uint32_t parent; /* In the index. */
    uint32_t thread; /* That of a task only in an index for relations. */
    uint32_t lineage; /* 0 unless it is a task. */
};

struct instance_index {
    struct dense_map positions;
    VEC(struct instance) instances; /* The first stands for all that are unknown. */
    size_t missing_count;
};

/* Finds the instances that the rows of `table` in the query's time range refer to. */
void instance_index_build(const struct profile *profile, const struct query *query,
                          enum table table, struct task_types *types, struct instance_index *out);
void instance_index_release(struct instance_index *index);

/* Replaces `out` with the position, from 1, of each id as stored in a block of tasks. */
void instance_index_block(const struct profile_scan *block, struct dense_map *out);

extern const struct instance instance_unknown;

/* `id` is from annotation_id(). Never NULL, also for a zeroed index. Threads: each may ask a copy
 * of the struct. */
static inline const struct instance *instance_index_find(struct instance_index *index, uint64_t id)
{
    uint32_t position = id ? dense_map_get(&index->positions, id) : 0;
    return position ? &index->instances.items[position] : &instance_unknown;
}

/* Empty for an unknown instance. */
struct cell instance_name(const struct profile *profile, const struct task_types *types,
                          const struct instance *instance, struct arena *arena);
