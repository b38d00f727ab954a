/* copy_fit.h: decides how much of the stack each sample copies.
 *
 * The full copy runs until it faults at the stack's end, which costs the target nearly half as much
 * as the timer does. So a program that has kept to shallow stacks gets a copy that just holds them.
 * At the first sign of change it gets the full one back, and must stay calm far longer to lose it
 * again. That keeps the samples that outgrow their copy to one drain's worth, a few times a run. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* What the stacks of some samples needed. A zeroed one is of no samples. */
struct stack_use {
    uint64_t sample_count;
    uint64_t deepest_bytes; /* Up to the outermost frame, or STACK_USE_OVERFLOW. */
    uint64_t shortest_copy_bytes, longest_copy_bytes;
};

#define STACK_USE_OVERFLOW UINT64_MAX

void stack_use_add(struct stack_use *sum, struct stack_use more);

/* A zeroed one is at the full copy. */
struct copy_fit {
    uint32_t copy_bytes; /* 0 for the full copy. */
    unsigned setback_count;
    struct stack_use calm; /* Since the last decision. */
    uint64_t switch_count; /* Likewise. The caller adds each context switch. */
};

/* Both may change `copy_bytes`. */
void copy_fit_see(struct copy_fit *fit, struct stack_use use);
/* For a thread or program whose stacks are not known yet. */
void copy_fit_disturb(struct copy_fit *fit);
