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

/* As cursor_uleb(), but with no branch on the length, which in a column of numbers is random. */
static inline uint64_t leb_take(struct cursor *in)
{
    uint64_t word = UINT64_MAX;
    if (cursor_left(in) >= sizeof word)
        memcpy(&word, in->data + in->pos_bytes, sizeof word);
    uint64_t ends = ~word & 0x8080808080808080;
    if (!ends)
        return cursor_uleb(in);
    in->pos_bytes += (size_t)__builtin_ctzll(ends) / 8 + 1;
    word &= ends ^ (ends - 1);
    word = (word & 0x007f007f007f007f) | (word & 0x7f007f007f007f00) >> 1;
    word = (word & 0x00003fff00003fff) | (word & 0x3fff00003fff0000) >> 2;
    return (word & 0x000000000fffffff) | (word & 0x0fffffff00000000) >> 4;
}

/* Makes a difference that is small, of either sign, a small number. */
static inline uint64_t leb_zigzag(uint64_t difference)
{
    return difference << 1 ^ (0 - (difference >> 63));
}

static inline uint64_t leb_unzigzag(uint64_t coded)
{
    return coded >> 1 ^ (0 - (coded & 1));
}
