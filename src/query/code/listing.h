/* listing.h: the machine functions that a profile embeds, each decoded when it is first needed.
 * A build that several results share is listed once. */
#pragma once

#include "isa/instruction_text.h"
#include "isa/loops.h"
#include "profile/embedded_code.h"
#include "profile/frame.h"

struct instruction_time {
    uint64_t self_ns, raw_ns, total_ns;
};

struct listing {
    struct listings *owner;
    uint32_t first_code, module;
    bool is_exit_known, never_returns;
    bool is_decoded; /* The rest is set only then. */
    struct flow_graph graph;
    struct loop_forest forest;
    /* By instruction. The times start as zeros. */
    uint32_t *locations;
    struct instruction_time *times;
    bool is_sampled;
};

struct code_place {
    struct listing *listing; /* NULL for code that is not embedded. */
    uint32_t instruction;
};

struct listings {
    const struct profile *profile;
    struct code_index index;
    VEC(struct listing) all;
    VEC(struct listing_part) parts; /* Sorted by build and offset. */
    uint32_t *builds;               /* By module: a number that modules of one build share. */
    struct arena arena;
};

/* `out` must be zeroed, and must not move. */
void listings_open(const struct profile *profile, struct listings *out);
void listings_release(struct listings *listings);
/* The decoded function and the instruction that hold the offset in the frame's code. */
struct code_place listings_at(struct listings *listings, const struct frame *frame,
                              uint64_t offset);

/* With the name or the block that it leads to. The text lives in the arena. */
const char *listing_instruction_text(const struct listing *listing, uint32_t instruction,
                                     enum instruction_syntax syntax, struct arena *arena);
