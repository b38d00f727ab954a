/* tree_rows.h: writes a tree as rows, each node before its children, without recursion. A node's
 * children are asked for only if the node is shown. */
#pragma once

#include "query/trees/call_tree.h"

/* Small, because the top of a regrouped tree has a million. */
struct branch {
    uint32_t context, label;
    uint32_t first, count; /* For the tree's own use. */
    uint64_t self_ns, total_ns;
    uint16_t forms;
    bool has_samples; /* For the tree's own use too. */
};

struct branches {
    VEC(struct branch) list;
};

void branches_release(struct branches *branches);
/* An expand() for tree_rows_add(), with a call tree's nodes as `context`. A branch's `first` is its
 * node. */
void branches_expand_down(void *context, const struct branch *parent, struct branches *out);

/* What both tree views start from. */
struct tree_rows {
    const struct query *query;
    struct grouping grouping;
    struct report_order order;
    struct call_tree tree;
    /* The column that says how large a branch is: self_s or total_s. */
    bool is_sized_by_self;
    bool joins_recursion;
};

/* `columns` are depth, the keys, self_s and total_s. Release `out` also after a failure. */
struct error *tree_rows_start(const struct profile *profile, const struct query *query,
                              bool is_sized_by_self, struct report *report, struct tree_rows *out);
void tree_rows_release(struct tree_rows *rows);

/* expand() appends the children of `parent`, or the top-level branches if that is NULL. */
void tree_rows_add(const struct tree_rows *rows,
                   void (*expand)(void *context, const struct branch *parent, struct branches *out),
                   void *context, struct report *report);
