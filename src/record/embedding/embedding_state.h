/* embedding_state.h: what the files of the embedding step share. */
#pragma once

#include "isa/flow_graph.h"
#include "record/embedding/embedding.h"

/* A share of one sampled address's time, and the instruction that takes it. */
struct moved_share {
    struct resolution_address *address;
    uint64_t vaddr;
    uint32_t share;
    uint32_t announced_location; /* In JIT code; otherwise 0. */
};

/* A machine function that is in some sample's stack. */
struct sampled_function {
    uint32_t module;
    const struct object_file *object; /* NULL for JIT code, which is never chosen. */
    struct flow_source code;
    VEC(struct resolution_address *) addresses;
    uint64_t self_count, total_count;
    uint32_t first_code; /* Its first row in CODES, or 0 while it has none. */
    bool has_debug_info, is_chosen;

    VEC(struct moved_share) moves; /* Those of one address are together. */
    /* Of a chosen one, all that is kept of its graph, which takes twenty times as much as its code.
     */
    VEC(struct flow_span) tables;
    VEC(uint32_t) line_starts[FLOW_PART_LIMIT]; /* Offsets where the location can change. */
    VEC(uint64_t) target_vaddrs;                /* Of its calls, and of jumps that leave it. */
    VEC(uint64_t) last_call_vaddrs;             /* The targets of the calls that end a block. */
};

struct embedding {
    struct resolution *resolution;
    VEC(struct sampled_function) functions;
    bool *is_asked_for; /* By address: under a function that the user named. */
};

/* Whether this many samples make a function or a file matter, whatever its size. */
static inline bool embedding_matters(const struct embedding *embedding, uint64_t sample_count)
{
    return sample_count * 100 >= resolution_sample_count(embedding->resolution);
}

/* Fills `functions` and `is_asked_for`, and applies the rule. */
struct error *embedding_choose(struct embedding *embedding);
/* Adds the JIT functions; and once they have moves, gives those their locations. */
void embedding_gather_announced(struct embedding *embedding);
void embedding_locate_announced(struct embedding *embedding);
/* These fill in the function from its graph. Any number of functions may be done at once. */
void embedding_find_skids(struct sampled_function *function, const struct flow_graph *graph);
void embedding_outline_code(struct sampled_function *function, const struct flow_graph *graph);
void embedding_find_wait_loops(struct sampled_function *function, struct flow_graph *graph);
/* False if it cannot have such loops, which needs no graph to tell. */
bool embedding_may_pause(const struct sampled_function *function);
void embedding_write_wait_sites(struct embedding *embedding);
void embedding_write_skids(struct embedding *embedding);
void embedding_write_code(struct embedding *embedding);
void embedding_write_sources(struct embedding *embedding);

static inline uint32_t embedding_move_location(struct resolution *resolution, uint32_t module,
                                               const struct moved_share *move)
{
    return move->announced_location ? move->announced_location
                                    : resolution_location(resolution, module, move->vaddr);
}

/* Whether a location that was found now should replace the result's. The debug info that an earlier
 * pass had may be gone. */
static inline bool embedding_replaces(const struct resolution *resolution, uint32_t found,
                                      uint32_t old)
{
    return !old || resolution_location_worth(resolution, found) >
                       resolution_location_worth(resolution, old);
}
