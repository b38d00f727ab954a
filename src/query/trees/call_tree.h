/* call_tree.h: a selection's stacks as a prefix tree of labelled frames, with one root for each
 * context. Inlined frames are nodes too, unless the query folds them. */
#pragma once

#include "query/selection.h"
#include "query/site_labels.h"

struct call_node {
    uint32_t parent; /* Below the node's own id. 0 for a context's root, which is no frame. */
    uint32_t first_child, next_sibling;
    uint32_t context, label;
    uint16_t forms; /* A set of enum frame_form. */
    bool is_wide;   /* While the tree is built: it has too many children to look through. */
    uint64_t self_ns, total_ns;
};

static inline bool call_node_has_samples(const struct call_node *node)
{
    return node->self_ns || node->forms & FRAME_OF_OTHER_EVENTS;
}

struct call_tree {
    VEC(struct call_node) nodes; /* Node 0 is above the roots. */
    uint32_t *leaves;            /* The node of each bundle. */
};

/* Frames under one parent share a node if their labels are equal. */
void call_tree_build(const struct selection *selection, struct call_labeller labeller,
                     struct call_tree *out);
void call_tree_release(struct call_tree *tree);

/* To make one tree from another: start with node 0, add nodes, set their self times, and sum up. */
uint32_t call_tree_add_node(struct call_tree *tree, uint32_t parent, uint32_t context,
                            uint32_t label);
void call_tree_sum_up(struct call_tree *tree);

/* Gives each node a number from 1 for its context and label, and each root 0. The caller frees it.
 * The nodes of each context must lie together. */
uint32_t *call_tree_group(const struct call_tree *tree, size_t *group_count_out);

/* Makes recursion count once. `groups` puts each node in a group up to `group_count`, or in 0 for
 * none. Gives each node the time for which it is its group's innermost node in the stack, so the
 * sum over a group is the time during which that group was in the stack. The caller frees it. */
uint64_t *call_tree_count_once(const struct call_tree *tree, const uint32_t *groups,
                               size_t group_count);
