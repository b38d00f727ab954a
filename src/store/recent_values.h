/* recent_values.h: codes a number by the nearest of the last few, for a column in which several
 * series take turns, such as the parents of nested tasks. A zeroed set starts a column. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/leb.h"

enum {
    RECENT_CHOICE_BITS = 2,
    RECENT_COUNT = 1 << RECENT_CHOICE_BITS,
};

struct recent_values {
    uint64_t values[RECENT_COUNT]; /* The latest first, and each once. */
};

/* The difference in zigzag, above the choice. False if that takes more than 64 bits. */
static inline bool recent_values_code(const struct recent_values *recent, uint64_t value,
                                      uint64_t *code_out)
{
    uint64_t least = UINT64_MAX, choice = 0;
    for (uint64_t i = 0; i < RECENT_COUNT; i++) {
        uint64_t difference = leb_zigzag(value - recent->values[i]);
        choice = difference < least ? i : choice;
        least = difference < least ? difference : least;
    }
    *code_out = least << RECENT_CHOICE_BITS | choice;
    return least >> (64 - RECENT_CHOICE_BITS) == 0;
}

static inline uint64_t recent_values_decode(const struct recent_values *recent, uint64_t code)
{
    return recent->values[code % RECENT_COUNT] + leb_unzigzag(code >> RECENT_CHOICE_BITS);
}

/* The latest values move back, up to the one that equals it. Masks take the place of branches,
 * which real times would make unpredictable. */
static inline void recent_values_add(struct recent_values *recent, uint64_t value)
{
    uint64_t moved = value, moves = UINT64_MAX;
#pragma GCC unroll 4
    for (int i = 0; i < RECENT_COUNT; i++) {
        uint64_t displaced = recent->values[i];
        recent->values[i] = displaced ^ ((displaced ^ moved) & moves);
        moves &= 0 - (uint64_t)(displaced != value);
        moved = displaced;
    }
}
