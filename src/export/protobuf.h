/* protobuf.h: appends the fields of a protocol buffer. A nested message is built first, and added
 * as bytes. */
#pragma once

#include "base/leb.h"
#include "base/text.h"

enum {
    PROTOBUF_VARINT = 0,
    PROTOBUF_BYTES = 2,
    PROTOBUF_TYPE_BITS = 3,
};

/* With no field number: an item of a packed list. */
static inline void protobuf_varint(struct text *out, uint64_t value)
{
    char *start = text_reserve(out, LEB_LIMIT_BYTES);
    text_set_length(out, out->length + (size_t)(leb_put(start, value) - start));
}

/* A reader takes an absent number for 0. */
static inline void protobuf_number(struct text *out, unsigned field, uint64_t value)
{
    if (value == 0)
        return;
    protobuf_varint(out, field << PROTOBUF_TYPE_BITS | PROTOBUF_VARINT);
    protobuf_varint(out, value);
}

/* Moves a message, a packed list or a string into `out`, and leaves `value` empty. */
static inline void protobuf_take(struct text *out, unsigned field, struct text *value)
{
    protobuf_varint(out, field << PROTOBUF_TYPE_BITS | PROTOBUF_BYTES);
    protobuf_varint(out, value->length);
    text_append(out, text_string(value), value->length);
    text_set_length(value, 0);
}
