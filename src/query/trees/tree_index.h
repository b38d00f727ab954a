/* tree_index.h: a query's call tree, kept so that parts of it can be asked for again and again.
 * Threads: immutable once made, so any number may share it. */
#pragma once

#include "query/trees/inversion.h"

enum tree_shape {
    TREE_WHOLE,
    TREE_OF_CALLERS, /* Of the query's function. Walk these two top-down. */
    TREE_OF_CALLEES,
};

enum {
    TREE_MEASURE_LIMIT = 16
};

/* A further number of every node, which adds up as time does. */
struct tree_measure {
    size_t column;             /* In the index's report. */
    uint64_t *selves, *totals; /* By node: its own, and that with its callees'. */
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
    VEC(struct tree_measure) measures; /* Only those that some node has. */
};

/* Takes over the query, also if it fails. With `counts_samples` every time in the index is a number
 * of samples instead. */
struct error *tree_index_create(const struct profile *profile, struct query *query,
                                enum tree_shape shape, bool counts_samples,
                                struct tree_index **out);
void tree_index_destroy(struct tree_index *index);
DEFINE_CLEANUP(tree_index, tree_index_destroy)

/* While the index is made: gives the viewer's trees one more column, unless all of it is zero or
 * there are TREE_MEASURE_LIMIT. `selves` is by node, and is taken over. They are nanoseconds if the
 * column's id ends in _s, and else counts. */
void tree_index_add_measure(struct tree_index *index, struct column column, uint64_t *selves);
