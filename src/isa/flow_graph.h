/* flow_graph.h: one function's instructions, basic blocks and the edges between them.
 * The code is untrusted: any bytes give a graph, in time and memory in proportion to their size.
 * Threads: a built graph never changes. */
#pragma once

#include "base/arena.h"
#include "isa/instruction.h"

#define FLOW_NONE UINT32_MAX

enum {
    FLOW_PART_LIMIT = 2,
    FLOW_CODE_LIMIT_BYTES = 4 << 20, /* Of one part. Callers leave larger functions alone. */
};

/* Bytes of a module, and where they are. */
struct flow_span {
    uint64_t vaddr;
    struct bytes bytes;
};

struct flow_source {
    /* The part with the entry, then any cold part. The graph borrows their bytes. */
    struct flow_span parts[FLOW_PART_LIMIT];
    size_t part_count;
    bool is_32_bit;
    /* Each may be NULL. data_at() gives what follows an address, for jump tables. never_returns()
     * is asked about each call's target, so that no edge leaves a call of abort() and its like. */
    struct bytes (*data_at)(const void *context, uint64_t vaddr);
    bool (*never_returns)(const void *context, uint64_t vaddr);
    const void *context;
};

/* Indexes of blocks. */
struct flow_neighbours {
    uint32_t *items;
    uint32_t count;
};

/* A call does not end a block, unless it never returns. */
struct flow_block {
    uint32_t first, last; /* Indexes of instructions. */
    struct flow_neighbours successors, predecessors;
    bool is_padding; /* Filler that never runs. It has no edges. */
};

/* Instructions and blocks are in the order of the parts, so block 0 is the entry. */
struct flow_graph {
    struct instruction_list instructions;
    VEC(struct flow_block) blocks;
    uint32_t *block_of;           /* By instruction. */
    VEC(struct flow_span) tables; /* The jump tables that were followed. */
    size_t part_ends[FLOW_PART_LIMIT];
    struct arena arena;
};

/* `out` must be zeroed. */
void flow_graph_build(const struct flow_source *source, struct flow_graph *out);
void flow_graph_release(struct flow_graph *graph);

/* The instruction that starts at `vaddr`, and the one that holds it. FLOW_NONE if there is none. */
uint32_t flow_graph_instruction_at(const struct flow_graph *graph, uint64_t vaddr);
uint32_t flow_graph_instruction_around(const struct flow_graph *graph, uint64_t vaddr);
