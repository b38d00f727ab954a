/* leb.h: numbers in as few bytes as they need, as LEB128. */
#pragma once

#include "base/cursor.h"

enum {
    LEB_LIMIT_BYTES = 10
};

/* Gives the end of what it wrote. */
static inline char *leb_put(char *at, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *at++ = (char)(value | 0x80);
    *at++ = (char)value;
    return at;
}

/* As cursor_uleb() `count` times, but with no branch on each length, which in a column of numbers
 * is random. */
void leb_take_many(struct cursor *in, size_t count, uint64_t *out);

/* Makes a difference that is small, of either sign, a small number. */
static inline uint64_t leb_zigzag(uint64_t difference)
{
    return difference << 1 ^ (0 - (difference >> 63));
}

static inline uint64_t leb_unzigzag(uint64_t coded)
{
    return coded >> 1 ^ (0 - (coded & 1));
}
