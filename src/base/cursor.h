/* cursor.h: bounds-checked reading of outside data, in little-endian order.
 *
 * A read past the end gives zeros and sets `failed`, which stays set. So a parser reads a whole
 * record and checks once, before it acts on what it read; hot paths allocate no error. */
#pragma once

#include <stdbool.h>
#include <string.h>

#include "base/bytes.h"

struct cursor {
    const uint8_t *data;
    size_t size_bytes, pos_bytes;
    bool failed;
};

static inline struct cursor cursor_over(struct bytes bytes)
{
    return (struct cursor){.data = bytes.data, .size_bytes = bytes.size_bytes};
}

static inline size_t cursor_left(const struct cursor *in)
{
    return in->size_bytes - in->pos_bytes;
}

/* Also moves to the end, so that loops over what is left stop. */
static inline void cursor_fail(struct cursor *in)
{
    in->failed = true;
    in->pos_bytes = in->size_bytes;
}

static inline void cursor_seek(struct cursor *in, uint64_t pos_bytes)
{
    if (in->failed || pos_bytes > in->size_bytes)
        cursor_fail(in);
    else
        in->pos_bytes = pos_bytes;
}

/* Borrows the next bytes. Empty on failure. */
static inline struct bytes cursor_bytes(struct cursor *in, uint64_t want_bytes)
{
    if (want_bytes > cursor_left(in)) { /* Adding instead could wrap around. */
        cursor_fail(in);
        return (struct bytes){0};
    }
    if (want_bytes == 0)
        return (struct bytes){0};
    in->pos_bytes += want_bytes;
    return (struct bytes){in->data + in->pos_bytes - want_bytes, want_bytes};
}

/* An unsigned integer of 1 to 8 bytes. */
static inline uint64_t cursor_uint(struct cursor *in, size_t width_bytes)
{
    uint64_t value = 0;
    struct bytes bytes = cursor_bytes(in, width_bytes);
    if (bytes.data)
        memcpy(&value, bytes.data, width_bytes);
    return value;
}

static inline uint8_t cursor_u8(struct cursor *in)
{
    return (uint8_t)cursor_uint(in, 1);
}

static inline uint16_t cursor_u16(struct cursor *in)
{
    return (uint16_t)cursor_uint(in, 2);
}

static inline uint32_t cursor_u32(struct cursor *in)
{
    return (uint32_t)cursor_uint(in, 4);
}

static inline uint64_t cursor_u64(struct cursor *in)
{
    return cursor_uint(in, 8);
}

static inline uint64_t cursor_uleb(struct cursor *in)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && in->pos_bytes < in->size_bytes; shift += 7) {
        uint8_t byte = in->data[in->pos_bytes++];
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    cursor_fail(in);
    return 0;
}

static inline int64_t cursor_sleb(struct cursor *in)
{
    size_t start = in->pos_bytes;
    uint64_t value = cursor_uleb(in);
    size_t bit_count = 7 * (in->pos_bytes - start);
    if (!in->failed && bit_count < 64 && value >> (bit_count - 1))
        value |= UINT64_MAX << bit_count;
    return (int64_t)value;
}

/* Borrows a string that ends in a NUL. "" on failure. */
static inline const char *cursor_string(struct cursor *in)
{
    const uint8_t *start = cursor_left(in) ? in->data + in->pos_bytes : NULL;
    const uint8_t *end = start ? memchr(start, 0, cursor_left(in)) : NULL;
    if (!end) {
        cursor_fail(in);
        return "";
    }
    in->pos_bytes += (size_t)(end - start) + 1;
    return (const char *)start;
}
