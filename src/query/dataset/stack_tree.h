/* stack_tree.h: numbers stacks, frames and functions for those who write samples one by one. An
 * inlined function has a frame of its own, and what is alike in several parts has one number.
 * All ids count from 1. Threads: no locking. */
#pragma once

#include "base/interner.h"
#include "profile/frame.h"

struct tree_function {
    const char *name, *parameters, *module, *file;
    uint32_t line;
};

/* Interned by its bytes, so it has no padding. */
struct tree_frame {
    uint64_t offset;
    const char *file;
    uint32_t function, line;
    uint64_t is_inlined;
};

struct tree_node {
    uint32_t parent; /* Below the node's own id, and 0 for a root. */
    uint32_t frame, function;
    uint32_t depth; /* 0 for a root. */
};

enum tree_detail {
    TREE_BY_FUNCTION, /* A frame has nothing but its function. */
    TREE_BY_INSTRUCTION,
};

struct stack_tree {
    VEC(struct tree_node) nodes;
    VEC(struct tree_function) functions;
    struct interner frames;

    const struct profile *profile;
    bool inlines, is_whole;
    enum tree_detail detail;
    struct interner function_keys, paths;
    struct id_map children, chains_by_site, nodes_by_skid;
    VEC(uint32_t) chains; /* The frames of each site, innermost first, with a 0 before them. */
    VEC(uint32_t) nodes_by_stack;
    VEC(uint32_t) path;
    struct arena arena;
};

void stack_tree_start(const struct profile *profile, bool inlines, enum tree_detail detail,
                      struct stack_tree *out);
void stack_tree_release(struct stack_tree *tree);

/* The node of a sample's innermost frame. It is added if it is new, and so are its callers. */
uint32_t stack_tree_node(struct stack_tree *tree, uint32_t stack, uint32_t skid);
/* Adds every node that the above could give. */
void stack_tree_add_all(struct stack_tree *tree);

static inline const struct tree_frame *stack_tree_frame(const struct stack_tree *tree, uint32_t id)
{
    return interner_key(&tree->frames, id);
}

static inline const struct tree_function *stack_tree_function_of(const struct stack_tree *tree,
                                                                 uint32_t node)
{
    return &tree->functions.items[tree->nodes.items[node].function];
}
