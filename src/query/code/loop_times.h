/* loop_times.h: the loops that have time, and where they are in the source. */
#pragma once

#include "query/code/code_times.h"

struct timed_loop {
    const struct listing *listing;
    uint32_t loop;   /* In the listing's forest. */
    uint32_t parent; /* The index of the timed loop around it, which is lower, or FLOW_NONE. */
    uint32_t depth;
    unsigned vector_bits;
    uint64_t self_ns;  /* In its own instructions, without those of inner loops. */
    uint64_t nest_ns;  /* With them. */
    uint64_t total_ns; /* Also with what they call. */
};

struct timed_loops {
    VEC(struct timed_loop) all;
    struct id_map ids;
};

struct loop_place {
    uint32_t location;  /* Of the loop's statement. */
    uint32_t last_line; /* Of its body, in the same function. */
};

/* `out` must be zeroed. */
void loop_times_measure(const struct code_times *code, struct timed_loops *out);
void loop_times_release(struct timed_loops *loops);
/* That of its head. */
struct cell loop_address_cell(const struct timed_loop *loop, struct arena *arena);
struct loop_place loop_place_of(const struct subject *subject, const struct timed_loop *loop);
