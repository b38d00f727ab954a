#include "query/call_tree.h"

#include <stdlib.h>

#include "base/memory.h"

/* A labelled frame. Those of one site lie together, innermost first. */
struct step {
    uint32_t label;
    uint32_t form; /* The outermost is FRAME_CALLED. */
};

struct stack_memo {
    uint32_t root; /* The context's root for which `node` holds. */
    uint32_t node;
};

struct builder {
    const struct profile *profile;
    bool inlines;
    struct call_labeller labeller;
    struct call_tree *tree;
    struct id_map children; /* By parent and label: all but each parent's first. */

    VEC(struct step) steps;
    uint32_t *steps_by_address; /* The index of the outermost step, plus one. */
    struct id_map steps_by_site;

    struct stack_memo *memos;
    VEC(uint32_t) path;
};

static void builder_release(struct builder *builder)
{
    id_map_release(&builder->children);
    vec_release(&builder->steps);
    free(builder->steps_by_address);
    id_map_release(&builder->steps_by_site);
    free(builder->memos);
    vec_release(&builder->path);
}

static uint32_t label_by_grouping(void *grouping, const struct frame *frame)
{
    return grouping_label(grouping, frame);
}

/* For a grouping with no key of frames. All frames then join, so stacks need not be walked. */
static uint32_t label_blindly(void *grouping, const struct frame *frame)
{
    (void)grouping;
    (void)frame;
    return 0;
}

struct call_labeller call_labeller_of(struct grouping *grouping)
{
    bool is_coarse = true;
    for (size_t i = 0; i < grouping->count; i++) {
        const struct key *key = grouping->uses[i].key;
        is_coarse &= !key->of_frame || key->flags & KEY_COARSE;
    }
    return (struct call_labeller){
        grouping_has_frame_key(grouping) ? label_by_grouping : label_blindly, grouping, is_coarse};
}

static uint32_t add_steps(struct builder *builder, struct site site)
{
    struct frame frame = frame_at(builder->profile, site, builder->inlines);
    do {
        uint32_t label = builder->labeller.label(builder->labeller.context, &frame);
        VEC_PUSH(&builder->steps, (struct step){label, frame.host ? FRAME_INLINED : FRAME_CALLED});
    } while (frame_step_out(builder->profile, &frame));
    return (uint32_t)builder->steps.count;
}

/* The index of the site's outermost step, plus one. */
static uint32_t steps_of(struct builder *builder, struct site site)
{
    if (!site.skid) {
        uint32_t *known = &builder->steps_by_address[site.address];
        return *known ? *known : (*known = add_steps(builder, site));
    }
    uint64_t key = id_map_pair(site.address, site.skid);
    if (!id_map_get(&builder->steps_by_site, key))
        id_map_put(&builder->steps_by_site, key, add_steps(builder, site));
    return id_map_get(&builder->steps_by_site, key);
}

/* Most nodes have one child, so the first stays at the head of the list and out of the map. */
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

static uint32_t find_child(struct builder *builder, uint32_t parent, uint32_t label)
{
    const struct call_node *nodes = builder->tree->nodes.items;
    if (builder->labeller.joins_neighbours && nodes[parent].parent && nodes[parent].label == label)
        return parent;
    uint32_t first = nodes[parent].first_child;
    if (first && nodes[first].label == label)
        return first;
    uint32_t child = first ? id_map_get(&builder->children, id_map_pair(parent, label)) : 0;
    if (child)
        return child;
    child = call_tree_add_node(builder->tree, parent, nodes[parent].context, label);
    if (first)
        id_map_put(&builder->children, id_map_pair(parent, label), child);
    return child;
}

static uint32_t descend(struct builder *builder, uint32_t node, struct site site)
{
    uint32_t next = steps_of(builder, site);
    do {
        struct step step = builder->steps.items[--next];
        uint32_t caller = node;
        node = find_child(builder, caller, step.label);
        builder->tree->nodes.items[node].forms |= step.form | (node == caller ? FRAME_JOINED : 0);
    } while (next > 0 && builder->steps.items[next - 1].form == FRAME_INLINED);
    return node;
}

/* Visits each stack once for each context. */
static uint32_t node_of_callers(struct builder *builder, uint32_t root, uint32_t stack)
{
    const struct stack_row *stacks = profile_rows(builder->profile, TABLE_STACKS);
    for (; stack && builder->memos[stack].root != root; stack = stacks[stack].parent)
        VEC_PUSH(&builder->path, stack);
    uint32_t node = stack ? builder->memos[stack].node : root;
    while (builder->path.count > 0) {
        stack = builder->path.items[--builder->path.count];
        node = descend(builder, node, (struct site){.address = stacks[stack].address});
        builder->memos[stack] = (struct stack_memo){root, node};
    }
    return node;
}

static uint32_t leaf_of(struct builder *builder, uint32_t root, const struct bundle *bundle)
{
    const struct stack_row *stacks = profile_rows(builder->profile, TABLE_STACKS);
    return descend(builder, node_of_callers(builder, root, stacks[bundle->stack].parent),
                   bundle_site(builder->profile, bundle));
}

/* Each address here is found through memory that was asked for some bundles earlier. Unless it is
 * inlined, gcc drops a function that only prefetches. */
__attribute__((always_inline)) static inline void look_ahead(const struct builder *builder,
                                                             const struct stack_row *stacks,
                                                             const struct bundle *bundle,
                                                             size_t left_count)
{
    const size_t far = 12, near = far / 2;
    if (left_count <= far)
        return;
    __builtin_prefetch(&builder->memos[stacks[bundle[far].stack].parent]);
    __builtin_prefetch(&stacks[stacks[bundle[far].stack].parent]);
    __builtin_prefetch(&builder->steps_by_address[stacks[bundle[far].stack].address]);
    const struct stack_row *soon = &stacks[bundle[near].stack];
    __builtin_prefetch(&builder->tree->nodes.items[builder->memos[soon->parent].node]);
    __builtin_prefetch(&builder->steps.items[builder->steps_by_address[soon->address]]);
}

void call_tree_build(const struct selection *selection, struct call_labeller labeller,
                     struct call_tree *out)
{
    const struct profile *profile = selection->profile;
    const struct stack_row *stacks = profile_rows(profile, TABLE_STACKS);
    *out = (struct call_tree){.leaves = memory_alloc(selection->bundles.count, sizeof(uint32_t))};
    VEC_PUSH(&out->nodes, (struct call_node){0});
    CLEANUP(builder_release)
    struct builder builder = {
        .profile = profile,
        .inlines = !selection->query->folds_inlines,
        .labeller = labeller,
        .tree = out,
        .steps_by_address =
            memory_alloc((size_t)profile_count(profile, TABLE_ADDRESSES) + 1, sizeof(uint32_t)),
        .memos = memory_alloc((size_t)profile_count(profile, TABLE_STACKS) + 1,
                              sizeof(struct stack_memo)),
    };
    VEC_RESERVE(&builder.steps, (size_t)profile_count(profile, TABLE_ADDRESSES) + 1);
    uint32_t root = 0;
    for (size_t i = 0; i < selection->bundles.count; i++) {
        const struct bundle *bundle = &selection->bundles.items[i];
        if (!root || out->nodes.items[root].context != bundle->context) {
            root = call_tree_add_node(out, 0, bundle->context, 0);
            id_map_clear(&builder.children); /* A map of one context stays in the cache. */
        }
        if (labeller.label != label_blindly)
            look_ahead(&builder, stacks, bundle, selection->bundles.count - i);
        out->leaves[i] = labeller.label == label_blindly ? find_child(&builder, root, 0)
                                                         : leaf_of(&builder, root, bundle);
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

static bool is_in_order_of_context(const struct call_tree *tree)
{
    for (size_t id = 2; id < tree->nodes.count; id++) {
        if (tree->nodes.items[id].context < tree->nodes.items[id - 1].context)
            return false;
    }
    return true;
}

uint32_t *call_tree_group(const struct call_tree *tree, size_t *group_count_out)
{
    uint32_t *groups = memory_alloc(tree->nodes.count, sizeof *groups);
    CLEANUP(id_map_release) struct id_map ids = {0};
    bool may_forget = is_in_order_of_context(tree);
    uint32_t forgotten_count = 0;
    for (size_t id = 1; id < tree->nodes.count; id++) {
        const struct call_node *node = &tree->nodes.items[id];
        if (may_forget && node->context != node[-1].context) {
            forgotten_count += (uint32_t)ids.count;
            id_map_clear(&ids);
        }
        if (node->parent)
            groups[id] =
                forgotten_count + id_map_intern(&ids, id_map_pair(node->context, node->label));
    }
    *group_count_out = forgotten_count + ids.count;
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
