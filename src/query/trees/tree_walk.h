/* tree_walk.h: steps through a tree_index, top-down or bottom-up, with levels of groups above the
 * frames. Threads: each needs its own walk. */
#pragma once

#include "query/trees/tree_index.h"

enum {
    LIMB_KEY_LENGTH = 8
};

/* A node of the tree as it is shown: a group, a frame, or the whole. */
struct limb {
    /* A group's `first` and `count` are a run of the walk's `tops`, and its context and label are
     * those of the first in it. */
    struct branch branch;
    uint32_t level; /* 0 for the whole; above the walk's `level_count` for a frame. */
    bool has_total;
};

struct limbs {
    VEC(struct limb) list;
};

struct tree_walk {
    const struct tree_index *index;
    bool is_bottom_up;
    size_t levels[GROUPING_KEY_LIMIT], level_count; /* The keys that make groups. */
    size_t name_key;                                /* The key that names a frame. */
    struct inversion inversion;
    struct branches tops; /* The outermost frames, or the innermost. */
    struct branches found;
    struct arena arena;

    struct limb at;     /* Where the path led. */
    struct limbs trail; /* The way there, which ends with it unless that is the whole. */
};

/* `path` is the limbs' keys, joined by dots. Release `out` also after a failure. */
struct error *tree_walk_start(const struct tree_index *index, bool is_bottom_up, const char *path,
                              struct tree_walk *out);
void tree_walk_release(struct tree_walk *walk);

/* Appends the limb's children. Expand a limb only once. */
void tree_walk_expand(struct tree_walk *walk, const struct limb *limb, struct limbs *out);
void limbs_release(struct limbs *limbs);

/* Calls visit() with the nodes of the call tree that a limb, not yet expanded, stands for. Its size
 * is the sum of their self times if the walk is bottom-up, and else of their totals. `front` is the
 * node that the walk has reached from there. */
void tree_walk_each_node(const struct tree_walk *walk, const struct limb *limb,
                         void (*visit)(void *context, uint32_t node, uint32_t front),
                         void *context);

static inline uint64_t limb_size(const struct tree_walk *walk, const struct limb *limb)
{
    return walk->is_bottom_up ? limb->branch.self_ns : limb->branch.total_ns;
}

static inline bool limb_is_frame(const struct tree_walk *walk, const struct limb *limb)
{
    return limb->level > walk->level_count;
}

/* Whether the grouping's key at that place is one of those that make the limb. */
bool limb_has_key(const struct tree_walk *walk, const struct limb *limb, size_t key);
struct cell limb_cell(const struct tree_walk *walk, const struct limb *limb, size_t key);
const char *limb_name(struct tree_walk *walk, const struct limb *limb);
/* Tells a limb from its siblings. It follows from its values alone, so it is the same in every
 * query. */
void limb_key(struct tree_walk *walk, const struct limb *limb, char out[LIMB_KEY_LENGTH + 1]);
