#include "base/leb.h"

#include "base/cleanup.h"

enum {
    WINDOW_BYTES = 64
};

#define HIGH_BITS UINT64_C(0x8080808080808080)

static uint64_t word_at(const uint8_t *at)
{
    uint64_t word = 0;
    memcpy(&word, at, sizeof word);
    return word;
}

/* One bit for each byte that ends a number. */
static uint64_t ends_in_window(const uint8_t *window)
{
    const uint64_t gatherer = 0x0002040810204081; /* Moves all high bits into the top byte. */
    uint64_t ends = 0;
#pragma GCC unroll 8
    for (size_t at = 0; at < WINDOW_BYTES; at += sizeof ends)
        ends |= (~word_at(window + at) & HIGH_BITS) * gatherer >> 56 << at;
    return ends;
}

static bool has_run_of(uint64_t bits, unsigned length)
{
    for (unsigned found = 1; found < length; found *= 2)
        bits &= bits >> found;
    return bits != 0;
}

/* Takes up to `count` numbers of at most `word_bytes`. With their ends known, no number waits for
 * the one before it. */
__attribute__((always_inline)) static inline size_t
take_window(struct cursor *in, uint64_t ends, size_t word_bytes, size_t count, uint64_t *out)
{
    const uint8_t *window = in->data + in->pos_bytes;
    size_t taken = 0, start = 0;
    for (; ends && taken < count; ends &= ends - 1) {
        uint64_t word = word_at(window + start);
        word &= (word | ~HIGH_BITS) ^ ((word | ~HIGH_BITS) + 1);
        word = (word & 0x007f007f007f007f) | (word & 0x7f007f007f007f00) >> 1;
        word = (word & 0x00003fff00003fff) | (word & 0x3fff00003fff0000) >> 2;
        if (word_bytes > sizeof(uint32_t))
            word = (word & 0x000000000fffffff) | (word & 0x0fffffff00000000) >> 4;
        out[taken++] = word;
        start = (size_t)__builtin_ctzll(ends) + 1;
    }
    in->pos_bytes += start;
    return taken;
}

static size_t take_bytes(struct cursor *in, size_t count, uint64_t *restrict out)
{
    const uint8_t *restrict window = in->data + in->pos_bytes;
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++)
        out[i] = window[i];
    in->pos_bytes += count;
    return count;
}

/* At least one, and at most `count`. */
static size_t take_some(struct cursor *in, size_t count, uint64_t *out)
{
    uint64_t ends = cursor_left(in) >= WINDOW_BYTES + sizeof(uint64_t)
                        ? ends_in_window(in->data + in->pos_bytes)
                        : 0;
    if (ends == UINT64_MAX)
        return take_bytes(in, MIN(count, (size_t)WINDOW_BYTES), out);
    if (!has_run_of(~ends, sizeof(uint32_t)))
        return take_window(in, ends, sizeof(uint32_t), count, out);
    if (!has_run_of(~ends, sizeof(uint64_t)))
        return take_window(in, ends, sizeof(uint64_t), count, out);
    *out = cursor_uleb(in);
    return 1;
}

void leb_take_many(struct cursor *in, size_t count, uint64_t *out)
{
    struct cursor local = *in; /* The stores cannot be taken to change a copy. */
    for (size_t taken = 0; taken < count;)
        taken += take_some(&local, count - taken, out + taken);
    *in = local;
}
