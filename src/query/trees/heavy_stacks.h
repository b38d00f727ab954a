/* heavy_stacks.h: the whole stacks behind a limb of a tree, heaviest first. Stacks differ in their
 * functions or in the lines of their calls, but not in the line of the innermost frame. */
#pragma once

#include "query/trees/tree_walk.h"

struct heavy_stack {
    uint64_t time_ns, sample_count;
    /* Innermost first. That one is at its hottest line. */
    VEC(struct frame) frames;
};

struct heavy_stacks {
    VEC(struct heavy_stack) list;
    uint64_t count, time_ns; /* Of all, also those past the limit. */
};

/* For the limb that the walk is at. */
void heavy_stacks_find(const struct tree_walk *walk, size_t limit, struct heavy_stacks *out);
void heavy_stacks_release(struct heavy_stacks *stacks);
