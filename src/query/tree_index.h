/* tree_index.h: a query's call tree, kept so that parts of it can be asked for again and again.
 * Threads: immutable once made, so any number may share it. */
#pragma once

#include "query/inversion.h"

enum tree_shape {
    TREE_WHOLE,
    TREE_OF_CALLERS, /* Of the query's function. Walk these two top-down. */
    TREE_OF_CALLEES,
};

struct tree_index {
    struct query query;
    bool counts_samples;
    const struct profile *profile; /* As the query shows it. */
    struct report *report;         /* Has the columns of the top-down view, and the warnings. */
    struct grouping grouping;
    struct selection selection;
    struct call_tree tree;
    struct recursions recursions;
    /* By node: its own spin and overhead, and those with its callees'. */
    uint64_t (*self_classes_ns)[TIME_CLASS_COUNT], (*total_classes_ns)[TIME_CLASS_COUNT];
};

/* Takes over the query, also if it fails. With `counts_samples` every time in the index is a number
 * of samples instead. */
struct error *tree_index_create(const struct profile *profile, struct query *query,
                                enum tree_shape shape, bool counts_samples,
                                struct tree_index **out);
void tree_index_destroy(struct tree_index *index);
DEFINE_CLEANUP(tree_index, tree_index_destroy)
