#include "query/inversion.h"

#include <stdlib.h>

#include "base/memory.h"

struct recursions recursions_of(const struct call_tree *tree)
{
    struct recursions recursions = {0};
    recursions.groups = call_tree_group(tree, &recursions.group_count);
    recursions.totals_ns = call_tree_count_once(tree, recursions.groups, recursions.group_count);
    return recursions;
}

void recursions_release(struct recursions *recursions)
{
    free(recursions->groups);
    free(recursions->totals_ns);
}

struct inversion inversion_of(const struct call_tree *tree, const struct recursions *recursions)
{
    return (struct inversion){
        .nodes = tree->nodes.items,
        .node_count = tree->nodes.count,
        .groups = recursions->groups,
        .totals_ns = recursions->totals_ns,
        .climbers = memory_alloc(tree->nodes.count, sizeof(struct climber)),
        .spare = memory_alloc(tree->nodes.count, sizeof(struct climber)),
        .branch_numbers = memory_alloc(recursions->group_count + 1, sizeof(size_t)),
    };
}

void inversion_release(struct inversion *inversion)
{
    free(inversion->climbers);
    free(inversion->spare);
    free(inversion->branch_numbers);
}

static void join_branch(struct inversion *inversion, struct climber climber, struct branches *out)
{
    const struct call_node *node = &inversion->nodes[climber.node];
    size_t *number = &inversion->branch_numbers[inversion->groups[climber.node]];
    if (!*number) {
        VEC_PUSH(&out->list, (struct branch){.context = node->context, .label = node->label});
        *number = out->list.count;
    }
    struct branch *branch = &out->list.items[*number - 1];
    branch->forms |= node->forms;
    branch->has_samples |= call_node_has_samples(&inversion->nodes[climber.start]);
    branch->self_ns += inversion->nodes[climber.start].self_ns;
    branch->total_ns += inversion->totals_ns[climber.start];
    branch->count++;
}

/* Makes a branch of each group among the first `count` spare climbers, and lays their runs out from
 * `first` on. Branches with no samples of their own are dropped. */
static void divide(struct inversion *inversion, size_t count, size_t first, struct branches *out)
{
    size_t old_count = out->list.count;
    for (size_t i = 0; i < count; i++)
        join_branch(inversion, inversion->spare[i], out);
    for (size_t i = old_count; i < out->list.count; i++) {
        first += out->list.items[i].count;
        out->list.items[i].first = first;
    }
    for (size_t i = count; i-- > 0;) {
        size_t number = inversion->branch_numbers[inversion->groups[inversion->spare[i].node]];
        inversion->climbers[--out->list.items[number - 1].first] = inversion->spare[i];
    }
    size_t kept_count = old_count;
    for (size_t i = old_count; i < out->list.count; i++) {
        struct branch branch = out->list.items[i];
        inversion->branch_numbers[inversion->groups[inversion->climbers[branch.first].node]] = 0;
        if (branch.has_samples)
            out->list.items[kept_count++] = branch;
    }
    out->list.count = kept_count;
}

void inversion_expand(void *context, const struct branch *parent, struct branches *out)
{
    struct inversion *inversion = context;
    size_t first = parent ? parent->first : 0, count = 0;
    for (size_t i = first; i < first + (parent ? parent->count : inversion->node_count); i++) {
        struct climber climber = {(uint32_t)i, (uint32_t)i};
        if (parent) {
            climber = inversion->climbers[i];
            climber.node = inversion->nodes[climber.node].parent;
        }
        /* Outer frames of a recursion often have no time of their own to carry. */
        if (inversion->groups[climber.node] &&
            (inversion->totals_ns[climber.start] ||
             call_node_has_samples(&inversion->nodes[climber.start])))
            inversion->spare[count++] = climber;
    }
    divide(inversion, count, first, out);
}
