#include "query/annotations/block_lineages.h"

#include "query/annotations/annotation.h"

#define ON_PATH UINT32_MAX
#define UNKNOWN UINT32_MAX

struct tracer {
    struct block_lineages *lineages;
    const struct task_row *tasks;
    struct dense_map rows_by_id;
    struct instance_index index;
    struct task_types *types;
    uint64_t id_base;
};

void block_lineages_start(struct block_lineages *lineages, const struct profile_scan *block)
{
    lineages->block = block;
    instance_index_block(block, &lineages->rows_by_id);
    VEC_RESERVE(&lineages->of_parents, block->row_count);
    VEC_RESERVE(&lineages->path, block->row_count);
}

static inline uint32_t extend(const struct tracer *tracer, uint32_t lineage, uint32_t type)
{
    const uint64_t key = id_map_pair(lineage, type);
    uint32_t found = id_map_get(&tracer->lineages->known, key);
    if (found || !tracer->types)
        return found ? found : UNKNOWN;
    found = task_types_extend(tracer->types, lineage, type);
    id_map_put(&tracer->lineages->known, key, found);
    return found;
}

/* Where parents form a cycle, the first that is met twice counts as no parent. */
static inline uint32_t trace(struct tracer *tracer, uint64_t id)
{
    uint32_t *own = tracer->lineages->own.items, *path = tracer->lineages->path.items;
    uint32_t lineage = 0;
    size_t length = 0;
    for (; id; id = tracer->tasks[path[length++]].parent) {
        uint32_t position = dense_map_get(&tracer->rows_by_id, id);
        if (!position) {
            lineage = instance_index_find(&tracer->index, tracer->id_base + id)->lineage;
            break;
        }
        if (own[position - 1]) {
            lineage = own[position - 1] == ON_PATH ? 0 : own[position - 1];
            break;
        }
        own[path[length] = position - 1] = ON_PATH;
    }
    while (length > 0 && lineage != UNKNOWN) {
        uint32_t row = path[--length];
        own[row] = lineage = extend(tracer, lineage, tracer->tasks[row].type);
    }
    return lineage;
}

bool block_lineages_trace(struct block_lineages *lineages, const struct instance_index *index,
                          struct task_types *types)
{
    const struct profile_scan *block = lineages->block;
    struct tracer tracer = {lineages, block->rows, lineages->rows_by_id,
                            *index,   types,       annotation_id_base(block->profile, block->part)};
    lineages->own.count = 0;
    VEC_EXTEND(&lineages->own, block->row_count);
    uint32_t *of_parents = lineages->of_parents.items;
    for (size_t i = 0, count = block->row_count; i < count; i++) {
        of_parents[i] = trace(&tracer, tracer.tasks[i].parent);
        if (of_parents[i] == UNKNOWN)
            return false;
    }
    return true;
}

void block_lineages_release(struct block_lineages *lineages)
{
    vec_release(&lineages->of_parents);
    dense_map_release(&lineages->rows_by_id);
    vec_release(&lineages->own);
    vec_release(&lineages->path);
    id_map_release(&lineages->known);
}
