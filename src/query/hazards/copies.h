/* copies.h: the instructions that stand for one access in the source, as unrolling makes them. They
 * have the same line, inlined from the same calls, and the same size and direction. */
#pragma once

#include "query/hazards/evidence.h"

struct copy_group {
    uint64_t count, self_ns; /* Of all its instructions. */
    uint64_t burst_count;    /* Of the one that most bursts met. */
};

struct copies {
    VEC(uint32_t) group_of; /* By instruction. One without a line is alone in its group. */
    VEC(struct copy_group) groups;
};

/* `out` must be zeroed. */
void copies_find(const struct evidence *evidence, struct copies *out);
void copies_release(struct copies *copies);
