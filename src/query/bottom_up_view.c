/* bottom_up_view.c: each function with self time, and below it the chains of its callers.
 *
 * Every node of the call tree starts as a climber at the top level. A branch owns a run of
 * climbers; to expand it, each climbs to its caller, and the run is divided by where they stand. */
#include <stdlib.h>

#include "base/memory.h"
#include "query/tree_rows.h"
#include "query/view.h"

static const struct column columns[] = {
    {"depth", "Depth", STYLE_NUMBER, COLUMN_DATA_ONLY, "0 for the innermost frame"},
    {"KEY...", NULL, STYLE_TEXT, COLUMN_GROUP_KEYS, NULL},
    {"self_s", "Self", STYLE_SHARE, COLUMN_BAR,
     "The top-level row's self time, as far as it came through these callers"},
    {"total_s", "Total", STYLE_SHARE, 0, "The same part of its total time"},
    {0},
};

struct climber {
    uint32_t start, node;
};

struct inversion {
    const struct call_node *nodes;
    size_t node_count;
    uint32_t *groups;    /* By node. */
    uint64_t *totals_ns; /* By node, with recursion counted once. */
    struct climber *climbers, *spare;
    size_t *branch_numbers; /* By group, while a run is divided: its place in the list, plus one. */
};

static void inversion_release(struct inversion *inversion)
{
    free(inversion->groups);
    free(inversion->totals_ns);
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
    branch->self_ns += inversion->nodes[climber.start].self_ns;
    branch->total_ns += inversion->totals_ns[climber.start];
    branch->count++;
}

/* Makes a branch of each group among the first `count` spare climbers, and lays their runs out from
 * `first` on. Branches with no self time are dropped. */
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
        if (branch.self_ns)
            out->list.items[kept_count++] = branch;
    }
    out->list.count = kept_count;
}

static void expand(void *context, const struct branch *parent, struct branches *out)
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
        if (inversion->groups[climber.node] && inversion->totals_ns[climber.start])
            inversion->spare[count++] = climber;
    }
    divide(inversion, count, first, out);
}

static struct error *run(const struct profile *profile, const struct query *query,
                         struct report *report)
{
    CLEANUP(tree_rows_release) struct tree_rows rows = {0};
    TRY(tree_rows_start(profile, query, true, report, &rows));

    size_t node_count = rows.tree.nodes.count, group_count = 0;
    CLEANUP(inversion_release)
    struct inversion inversion = {
        .nodes = rows.tree.nodes.items,
        .node_count = node_count,
        .groups = call_tree_group(&rows.tree, &group_count),
        .climbers = memory_alloc(node_count, sizeof(struct climber)),
        .spare = memory_alloc(node_count, sizeof(struct climber)),
    };
    inversion.totals_ns = call_tree_count_once(&rows.tree, inversion.groups, group_count);
    inversion.branch_numbers = memory_alloc(group_count + 1, sizeof(size_t));
    tree_rows_add(&rows, expand, &inversion, report);
    return NULL;
}

const struct view bottom_up_view = {
    .name = "bottom-up",
    .summary = "The hot functions, each with the chains of its callers",
    .default_keys = "function,module",
    .columns = columns,
    .sorts_itself = true,
    .run = run,
};
