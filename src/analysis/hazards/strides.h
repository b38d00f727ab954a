/* strides.h: how often each instruction of a burst touched memory, and how its address moved. */
#pragma once

#include "isa/burst.h"

struct stride_tally {
    const struct burst_access *first, *last; /* NULL for one that only uses the stack. */
    uint32_t count;
    uint32_t known_count; /* Those at a known address. */
    uint32_t move_count;  /* Pairs of one access and the next, whose distance is known. */
    int64_t stride_bytes; /* The distance of most pairs, if one has a majority. */
    uint32_t stride_count;
};

struct stride_tallies {
    struct stride_tally *items;
    size_t count, capacity;
};

/* Replaces the list, which is a VEC, with a tally for each of the burst's instructions. */
void strides_tally(const struct burst *burst, struct stride_tallies *out);
