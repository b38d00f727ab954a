/* inversion.h: reads a call tree from its innermost frames outwards.
 *
 * Every node of the call tree starts as a climber at the top level. A branch owns a run of
 * climbers; to expand it, each climbs to its caller, and the run is divided by where they stand. */
#pragma once

#include "query/trees/tree_rows.h"

/* What any number of inversions of one tree can share. */
struct recursions {
    uint32_t *groups;    /* By node. */
    uint64_t *totals_ns; /* By node, with recursion counted once. */
    bool *has_samples;   /* By group: in any of its nodes. */
    size_t group_count;
};

struct recursions recursions_of(const struct call_tree *tree);
void recursions_release(struct recursions *recursions);

struct climber {
    uint32_t start, node;
};

struct inversion {
    const struct call_node *nodes;
    size_t node_count;
    struct recursions recursions;
    /* A branch's are the `count` from its `first` on, until it is expanded. */
    struct climber *climbers;
    VEC(struct climber) spare;
    uint32_t
        *branch_numbers; /* By group, while a run is divided: its place in the list, plus one. */
};

/* Borrows both. */
struct inversion inversion_of(const struct call_tree *tree, const struct recursions *recursions);
void inversion_release(struct inversion *inversion);

/* As tree_rows_add() wants it, with the inversion as `context`. Expand a branch only once. */
void inversion_expand(void *context, const struct branch *parent, struct branches *out);
