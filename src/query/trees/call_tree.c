#include "query/trees/call_tree.h"

#include <stdlib.h>

#include "base/memory.h"

/* In the order of places, a node's few children were met a moment ago, and are still in the cache.
 * A map of all children would not be. */
enum {
    NARROW_CHILD_LIMIT = 8
};

enum {
    USUAL_NODES_PER_BUNDLE = 4
};

struct builder {
    struct call_tree *tree;
    struct site_labels labels;
    struct stack_trail trail;
    uint32_t *nodes_by_depth; /* Of the trail. */
    struct id_map children;   /* Those of wide nodes, by parent and label. */
};

static void builder_release(struct builder *builder)
{
    site_labels_release(&builder->labels);
    stack_trail_release(&builder->trail);
    free(builder->nodes_by_depth);
    id_map_release(&builder->children);
}

/* The first child stays at the head of the list. */
uint32_t call_tree_add_node(struct call_tree *tree, uint32_t parent, uint32_t context,
                            uint32_t label)
{
    uint32_t id = (uint32_t)tree->nodes.count;
    VEC_PUSH(&tree->nodes,
             (struct call_node){.parent = parent, .context = context, .label = label});
    struct call_node *nodes = tree->nodes.items;
    uint32_t first = nodes[parent].first_child;
    if (first) {
        nodes[id].next_sibling = nodes[first].next_sibling;
        nodes[first].next_sibling = id;
    } else {
        nodes[parent].first_child = id;
    }
    return id;
}

static uint32_t find_wide_child(struct builder *builder, uint32_t parent, uint32_t label)
{
    struct call_tree *tree = builder->tree;
    uint32_t child = id_map_get(&builder->children, id_map_pair(parent, label));
    if (!child) {
        child = call_tree_add_node(tree, parent, tree->nodes.items[parent].context, label);
        id_map_put(&builder->children, id_map_pair(parent, label), child);
    }
    return child;
}

static uint32_t find_child(struct builder *builder, uint32_t parent, uint32_t label)
{
    struct call_node *nodes = builder->tree->nodes.items;
    if (builder->labels.labeller.joins_neighbours && nodes[parent].parent &&
        nodes[parent].label == label)
        return parent;
    if (nodes[parent].is_wide)
        return find_wide_child(builder, parent, label);
    size_t count = 0;
    for (uint32_t id = nodes[parent].first_child; id; id = nodes[id].next_sibling, count++) {
        if (nodes[id].label == label)
            return id;
    }
    if (count < NARROW_CHILD_LIMIT)
        return call_tree_add_node(builder->tree, parent, nodes[parent].context, label);
    nodes[parent].is_wide = true;
    for (uint32_t id = nodes[parent].first_child; id; id = nodes[id].next_sibling)
        id_map_put(&builder->children, id_map_pair(parent, nodes[id].label), id);
    return find_wide_child(builder, parent, label);
}

static uint32_t descend(struct builder *builder, uint32_t node, struct site site)
{
    const struct label_step *step = site_labels_of(&builder->labels, site);
    do {
        uint32_t caller = node;
        node = find_child(builder, caller, step->label);
        builder->tree->nodes.items[node].forms |= step->form | (node == caller ? FRAME_JOINED : 0);
    } while (!step++->is_last);
    return node;
}

static uint32_t leaf_of(struct builder *builder, const struct bundle *bundle)
{
    struct stack_trail *trail = &builder->trail;
    uint32_t depth = stack_trail_move(trail, bundle_trail_end(trail, bundle));
    uint32_t node = builder->nodes_by_depth[depth];
    while (depth++ < trail->depth)
        node = builder->nodes_by_depth[depth] = descend(
            builder, node, (struct site){.address = trail->rows[trail->places[depth]].address});
    if (bundle_leaves_trail(bundle))
        node =
            descend(builder, node, (struct site){trail->rows[bundle->place].address, bundle->skid});
    return node;
}

void call_tree_build(const struct selection *selection, struct call_labeller labeller,
                     struct call_tree *out)
{
    *out = (struct call_tree){.leaves = memory_alloc(selection->bundles.count, sizeof(uint32_t))};
    /* Room that is never used costs nothing, but to grow copies all. */
    VEC_RESERVE(&out->nodes, selection->bundles.count * USUAL_NODES_PER_BUNDLE + 1);
    VEC_PUSH(&out->nodes, (struct call_node){0});
    CLEANUP(builder_release)
    struct builder builder = {
        out,
        site_labels_for(selection->profile, selection->query, labeller),
        stack_trail_in(selection->order),
        .nodes_by_depth =
            memory_alloc((size_t)selection->order->highest_depth + 1, sizeof(uint32_t)),
    };
    uint32_t root = 0;
    for (size_t i = 0; i < selection->bundles.count; i++) {
        const struct bundle *bundle = &selection->bundles.items[i];
        if (!root || out->nodes.items[root].context != bundle->context) {
            root = builder.nodes_by_depth[0] = call_tree_add_node(out, 0, bundle->context, 0);
            builder.trail.depth = 0;
            id_map_clear(&builder.children);
        }
        out->leaves[i] = labeller.label ? leaf_of(&builder, bundle) : find_child(&builder, root, 0);
        out->nodes.items[out->leaves[i]].self_ns += bundle->time_ns;
        out->nodes.items[out->leaves[i]].forms |= bundle->time_ns ? 0 : FRAME_OF_OTHER_EVENTS;
    }
    call_tree_sum_up(out);
}

void call_tree_sum_up(struct call_tree *tree)
{
    for (struct call_node *node = tree->nodes.items + tree->nodes.count - 1;
         node > tree->nodes.items; node--) {
        node->total_ns += node->self_ns;
        tree->nodes.items[node->parent].total_ns += node->total_ns;
    }
}

void call_tree_release(struct call_tree *tree)
{
    vec_release(&tree->nodes);
    free(tree->leaves);
}

uint32_t *call_tree_group(const struct call_tree *tree, size_t *group_count_out)
{
    uint32_t *groups = memory_alloc(tree->nodes.count, sizeof *groups);
    CLEANUP(vec_release) VEC(uint32_t) latest_by_label = {0};
    uint32_t count = 0, earlier_count = 0; /* The second is that of other contexts. */
    for (size_t id = 1; id < tree->nodes.count; id++) {
        const struct call_node *node = &tree->nodes.items[id];
        if (!node->parent) {
            earlier_count = count;
            continue;
        }
        if (node->label >= latest_by_label.count)
            VEC_EXTEND(&latest_by_label, (size_t)node->label + 1);
        uint32_t *latest = &latest_by_label.items[node->label];
        groups[id] = *latest = *latest > earlier_count ? *latest : ++count;
    }
    *group_count_out = count;
    return groups;
}

uint64_t *call_tree_count_once(const struct call_tree *tree, const uint32_t *groups,
                               size_t group_count)
{
    const struct call_node *nodes = tree->nodes.items;
    uint64_t *times_ns = memory_alloc(tree->nodes.count, sizeof *times_ns);
    /* On the path from the root: each group's innermost node, and the one that each node hid. */
    CLEANUP(memory_cleanup) uint32_t *innermost = memory_alloc(group_count + 1, sizeof *innermost);
    CLEANUP(memory_cleanup) uint32_t *hidden = memory_alloc(tree->nodes.count, sizeof *hidden);
    for (uint32_t id = nodes[0].first_child; id;) {
        if (groups[id]) {
            hidden[id] = innermost[groups[id]];
            innermost[groups[id]] = id;
            times_ns[id] = nodes[id].total_ns;
            times_ns[hidden[id]] -= hidden[id] ? nodes[id].total_ns : 0;
        }
        uint32_t next = nodes[id].first_child;
        for (; id && !next; id = nodes[id].parent) {
            innermost[groups[id]] = hidden[id];
            next = nodes[id].next_sibling;
        }
        id = next;
    }
    return times_ns;
}
