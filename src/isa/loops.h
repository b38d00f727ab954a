/* loops.h: the loops of a control-flow graph, and how they nest.
 *
 * A loop is a header and the blocks that lead back to it. Where the header dominates them, as it
 * nearly always does, that is the natural loop. A cycle with several entries is a loop too, headed
 * by the entry that a depth-first search meets first. */
#pragma once

#include "isa/flow_graph.h"

struct loop {
    uint32_t header;     /* A block. */
    uint32_t parent;     /* The loop around it, which has a greater index, or FLOW_NONE. */
    bool has_side_entry; /* It is no natural loop. */
};

struct loop_forest {
    struct loop *loops;
    uint32_t count;
    uint32_t *loop_of; /* By block: the innermost loop, or FLOW_NONE. */
};

/* The forest lives in `arena`. */
struct loop_forest loops_find(const struct flow_graph *graph, struct arena *arena);
/* Whether the block is in the loop, or in one inside it. */
bool loops_contain(const struct loop_forest *forest, uint32_t loop, uint32_t block);
/* By loop: the width of its vector work, not counting the loops inside it. 0 for a scalar loop. */
unsigned *loops_vector_bits(const struct flow_graph *graph, const struct loop_forest *forest,
                            struct arena *arena);
