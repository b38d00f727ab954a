/* doubts.h: how much of a selection is not what it seems. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"

struct selection;

struct doubts {
    uint64_t broken_count, stitched_count; /* Of samples. */
    uint64_t cut_count, narrow_count;      /* Of the broken: too deep, and in 32-bit code. */
    uint64_t kernel_ns, unsampled_ns;      /* Time that no sample stands for. */
    uint64_t hidden_ns;                    /* In stacks of which the stack mode hides all. */
    const char *broken_modules;            /* Where most stacks broke, as a list to show. */
};

/* Fills all but `stitched_count`. The text lives in the arena. */
void doubts_assess(const struct selection *selection, struct arena *arena, struct doubts *out);
