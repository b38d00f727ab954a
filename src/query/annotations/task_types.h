/* task_types.h: the names of tasks, and their lineages: a task's type after those of its parents.
 */
#pragma once

#include "base/id_map.h"
#include "query/annotations/task_paths.h"

enum {
    /* A deeper task counts as a child of its ancestor at this depth. */
    LINEAGE_DEPTH_LIMIT = 256
};

struct lineage {
    uint32_t parent;      /* Below its own id. */
    uint32_t type;        /* The first of the types that are shown alike. */
    uint32_t depth;       /* 1 for a task without a parent. */
    uint32_t parent_rank; /* From 1, in the order in which a scan met them as parents, or 0. */
};

struct task_types {
    const struct task_type_row *rows;
    const char **names; /* By type. */
    uint32_t *first_alike;
    VEC(struct lineage) lineages; /* Lineage 0 is that of no task. */
    struct id_map lineage_ids;
    uint32_t *latest_lineages; /* By type. A type nearly always has the parent that it last had. */
    uint32_t parent_count;
};

/* The names live in the arena. */
void task_types_start(const struct profile *profile, struct arena *arena, struct task_types *out);
void task_types_release(struct task_types *types);

/* The lineage of a child of that type. */
uint32_t task_types_extend(struct task_types *types, uint32_t lineage, uint32_t type);

/* Ranks the lineage and its ancestors. */
static inline void task_types_meet_parent(struct task_types *types, uint32_t lineage)
{
    struct lineage *lineages = types->lineages.items;
    for (; lineage && !lineages[lineage].parent_rank; lineage = lineages[lineage].parent)
        lineages[lineage].parent_rank = ++types->parent_count;
}

/* By path: the lineage of its regions, or else of its tasks and events. */
uint32_t *task_types_trace_paths(struct task_types *types, const struct task_paths *paths,
                                 bool of_regions, struct arena *arena);

static inline const struct task_type_row *task_types_row(const struct task_types *types,
                                                         uint32_t lineage)
{
    return &types->rows[types->lineages.items[lineage].type];
}

static inline const char *task_types_name(const struct task_types *types, uint32_t lineage)
{
    return types->names[types->lineages.items[lineage].type];
}

const char *task_kind_name(enum task_kind kind);
