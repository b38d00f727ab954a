#include "query/trees/inversion.h"

#include <stdlib.h>

#include "base/memory.h"

struct recursions recursions_of(const struct call_tree *tree)
{
    struct recursions recursions = {0};
    recursions.groups = call_tree_group(tree, &recursions.group_count);
    recursions.totals_ns = call_tree_count_once(tree, recursions.groups, recursions.group_count);
    recursions.has_samples = memory_alloc(recursions.group_count + 1, sizeof(bool));
    for (size_t id = 1; id < tree->nodes.count; id++)
        recursions.has_samples[recursions.groups[id]] |=
            call_node_has_samples(&tree->nodes.items[id]);
    return recursions;
}

void recursions_release(struct recursions *recursions)
{
    free(recursions->groups);
    free(recursions->totals_ns);
    free(recursions->has_samples);
}

struct inversion inversion_of(const struct call_tree *tree, const struct recursions *recursions)
{
    return (struct inversion){
        .nodes = tree->nodes.items,
        .node_count = tree->nodes.count,
        .recursions = *recursions,
        .climbers = memory_alloc(tree->nodes.count, sizeof(struct climber)),
        .branch_numbers = memory_alloc(recursions->group_count + 1, sizeof(uint32_t)),
    };
}

void inversion_release(struct inversion *inversion)
{
    free(inversion->climbers);
    vec_release(&inversion->spare);
    free(inversion->branch_numbers);
}

static void join_branch(struct inversion *inversion, struct climber climber, struct branches *out)
{
    const struct call_node *node = &inversion->nodes[climber.node];
    uint32_t *number = &inversion->branch_numbers[inversion->recursions.groups[climber.node]];
    if (!*number) {
        VEC_PUSH(&out->list, (struct branch){.context = node->context, .label = node->label});
        *number = (uint32_t)out->list.count;
    }
    struct branch *branch = &out->list.items[*number - 1];
    branch->forms |= node->forms;
    branch->has_samples |= call_node_has_samples(&inversion->nodes[climber.start]);
    branch->self_ns += inversion->nodes[climber.start].self_ns;
    branch->total_ns += inversion->recursions.totals_ns[climber.start];
    branch->count++;
}

/* Makes a branch of each group among the spare climbers, and lays their runs out from
 * `first` on. Branches with no samples of their own are dropped. */
static void divide(struct inversion *inversion, size_t first, struct branches *out)
{
    size_t count = inversion->spare.count, old_count = out->list.count;
    for (size_t i = 0; i < count; i++)
        join_branch(inversion, inversion->spare.items[i], out);
    for (size_t i = old_count; i < out->list.count; i++) {
        first += out->list.items[i].count;
        out->list.items[i].first = (uint32_t)first;
    }
    for (size_t i = count; i-- > 0;) {
        size_t number =
            inversion->branch_numbers[inversion->recursions.groups[inversion->spare.items[i].node]];
        inversion->climbers[--out->list.items[number - 1].first] = inversion->spare.items[i];
    }
    size_t kept_count = old_count;
    for (size_t i = old_count; i < out->list.count; i++) {
        struct branch branch = out->list.items[i];
        inversion
            ->branch_numbers[inversion->recursions.groups[inversion->climbers[branch.first].node]] =
            0;
        if (branch.has_samples)
            out->list.items[kept_count++] = branch;
    }
    out->list.count = kept_count;
}

/* Outer frames of a recursion often have no time of their own to carry. */
static bool carries_anything(const struct inversion *inversion, uint32_t start)
{
    return inversion->recursions.totals_ns[start] ||
           call_node_has_samples(&inversion->nodes[start]);
}

/* Most groups of a regrouped tree are only callers, and would be dropped at once. */
static void start_climbers(struct inversion *inversion)
{
    const struct recursions *recursions = &inversion->recursions;
    VEC_RESERVE(&inversion->spare, inversion->node_count);
    for (uint32_t id = 1; id < inversion->node_count; id++) {
        uint32_t group = recursions->groups[id];
        if (group && recursions->has_samples[group] && carries_anything(inversion, id))
            VEC_PUSH(&inversion->spare, (struct climber){id, id});
    }
}

static void climb(struct inversion *inversion, const struct branch *branch)
{
    for (size_t i = branch->first; i < branch->first + branch->count; i++) {
        struct climber climber = inversion->climbers[i];
        climber.node = inversion->nodes[climber.node].parent;
        if (inversion->recursions.groups[climber.node])
            VEC_PUSH(&inversion->spare, climber);
    }
}

void inversion_expand(void *context, const struct branch *parent, struct branches *out)
{
    struct inversion *inversion = context;
    inversion->spare.count = 0;
    if (parent) {
        climb(inversion, parent);
    } else {
        start_climbers(inversion);
        VEC_RESERVE(&out->list, MIN(inversion->spare.count, inversion->recursions.group_count));
    }
    divide(inversion, parent ? parent->first : 0, out);
}
