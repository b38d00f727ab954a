#include "query/annotations/task_stack_tree.h"

#include <stdlib.h>

#include "base/id_map.h"
#include "profile/block_pass.h"
#include "query/verdict_cache.h"

struct builder {
    struct task_stack_tree *tree;
    task_stack_labeller *label;
    void *context;
    struct id_map ids; /* By parent and label. */
    struct verdict_cache latest_ids;
};

static uint32_t find_node(struct builder *builder, uint64_t key)
{
    uint32_t id = id_map_intern(&builder->ids, key);
    if (id == builder->tree->nodes.count)
        VEC_PUSH(&builder->tree->nodes,
                 (struct task_stack_node){(uint32_t)(key >> 32), (uint32_t)key});
    verdict_cache_put(&builder->latest_ids, &key, id);
    return id;
}

static void add_block(void *context, const struct pass_block *block)
{
    struct builder *builder = context;
    const struct profile_scan *scan = block->scan;
    const struct task_stack_row *rows = scan->rows;
    const uint32_t *all_nodes = builder->tree->by_task_stack;
    uint32_t *nodes = builder->tree->by_task_stack + scan->part->id_bases[TABLE_TASK_STACKS] +
                      scan->block->first_id;
    builder->label(builder->context, scan, nodes);
    const struct verdict_cache cache = {1, builder->latest_ids.entries};
    for (size_t i = 0, count = scan->row_count; i < count; i++) {
        uint64_t key = id_map_pair(all_nodes[rows[i].parent], nodes[i]);
        uint32_t node = verdict_cache_get(&cache, &key);
        nodes[i] = node == VERDICT_UNKNOWN ? find_node(builder, key) : node;
    }
}

void task_stack_tree_build(struct profile_scan *scan, task_stack_labeller *label, void *context,
                           struct task_stack_tree *out)
{
    size_t count = profile_count(scan->profile, TABLE_TASK_STACKS);
    *out = (struct task_stack_tree){.by_task_stack = memory_alloc(count + 1, sizeof(uint32_t))};
    VEC_EXTEND(&out->nodes, 1);
    struct builder builder = {out, label, context, .latest_ids = verdict_cache_for(1)};
    scan->table = TABLE_TASK_STACKS;
    scan->to_ns = UINT64_MAX;
    scan->columns |= COLUMN_OF(task_stack, parent);
    block_pass_run(scan, &(struct block_steps){.in_turn = add_block, .context = &builder});
    id_map_release(&builder.ids);
    verdict_cache_release(&builder.latest_ids);
}

void task_stack_tree_release(struct task_stack_tree *tree)
{
    vec_release(&tree->nodes);
    free(tree->by_task_stack);
}
