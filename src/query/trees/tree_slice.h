/* tree_slice.h: as much of a tree as a screen can use, however large the tree is. */
#pragma once

#include "query/trees/tree_search.h"

enum {
    TREE_SLICE_NODE_LIMIT = 20000
};

enum tree_reach {
    REACH_ONE,     /* The children. */
    REACH_HOT,     /* And those of each limb on the hot path. */
    REACH_ALL,     /* Every level. */
    REACH_MATCHES, /* Only the matches of the search, and the ways to them. */
};

struct tree_wishes {
    enum tree_reach reach;
    double min_percent; /* Of the limb that the walk is at. */
    uint64_t child_limit;
    const char *sort;         /* As for --sort, or NULL. */
    const char *search;       /* Or NULL. */
    struct id_map open_paths; /* By their hashes. */
};

/* Wishes the limb at that path from the top open, and those above it, if there are such. */
void tree_wishes_open(struct tree_wishes *wishes, const char *path);
void tree_wishes_release(struct tree_wishes *wishes);

struct slice_node {
    struct limb limb;
    uint32_t depth;
    uint64_t path_hash;
    uint64_t measures[TREE_MEASURE_LIMIT]; /* Those of the index, for the stacks of its size. */
    bool has_children, is_open, is_hot, is_match;
    size_t first_child, child_count;
    uint64_t left_out_count, left_out_ns; /* Of its children. */
};

struct tree_slice {
    VEC(struct slice_node) nodes; /* The first is the limb that the walk is at. */
    VEC(size_t) order;            /* The others, each before its children. */
    struct tree_search search;
};

/* Uses up the walk. Where nodes run short, the largest get their children first. Release `out` also
 * after a failure. */
struct error *tree_slice_make(struct tree_walk *walk, const struct tree_wishes *wishes,
                              struct tree_slice *out);
void tree_slice_release(struct tree_slice *slice);
