#include "store/columns.h"

#include <zstd.h>

enum encoding {
    ENCODING_NUMBERS = 0,     /* LEB128. */
    ENCODING_DIFFERENCES = 1, /* From the row before, in zigzag LEB128. */
    ENCODING_BYTES = 2,       /* For each row a LEB128 length, the bytes, and a NUL. */
    ENCODING_CONSTANT = 3,    /* One LEB128 for all rows. */
};

enum {
    LEB_LIMIT_BYTES = 10,
    WORTH_COMPRESSING_BYTES = 32,
    /* Numbers gain from entropy coding alone, text also from a longer search. */
    NUMBER_LEVEL = 1,
    TEXT_LEVEL = 3,
};

void column_codec_release(struct column_codec *codec)
{
    ZSTD_freeCCtx(codec->compressor);
    ZSTD_freeDCtx(codec->decompressor);
    text_release(&codec->plain);
    text_release(&codec->packed);
    *codec = (struct column_codec){0};
}

static char *put_leb(char *at, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *at++ = (char)(value | 0x80);
    *at++ = (char)value;
    return at;
}

static void append_leb(struct text *out, uint64_t value)
{
    char *end = put_leb(text_reserve(out, LEB_LIMIT_BYTES), value);
    text_set_length(out, (size_t)(end - out->data));
}

static uint64_t zigzag(uint64_t difference)
{
    return difference << 1 ^ (0 - (difference >> 63));
}

static uint64_t unzigzag(uint64_t coded)
{
    return coded >> 1 ^ (0 - (coded & 1));
}

/* One column of some rows. */
struct slice {
    const struct schema_column *column;
    char *rows;
    size_t row_bytes, row_count;
};

static uint64_t number_at(const struct slice *slice, size_t row)
{
    return schema_get_number(slice->column, slice->rows + row * slice->row_bytes);
}

static uint64_t last_end_ns(const struct slice *durations)
{
    struct slice starts = *durations;
    starts.column--;
    uint64_t last_ns = 0;
    for (size_t row = 0; row < durations->row_count; row++)
        last_ns = MAX(last_ns, number_at(&starts, row) + number_at(durations, row));
    return last_ns;
}

/* Also adds the column to the block's time range or total. */
static enum encoding choose_encoding(const struct slice *slice, struct store_block *block)
{
    uint64_t least = UINT64_MAX, most = 0, sum = 0, previous = 0;
    int64_t bits_saved = 0;
    for (size_t row = 0; row < slice->row_count; row++) {
        uint64_t value = number_at(slice, row);
        least = MIN(least, value);
        most = MAX(most, value);
        sum += value;
        bits_saved += __builtin_clzll(zigzag(value - previous) | 1) - __builtin_clzll(value | 1);
        previous = value;
    }
    if (slice->column->type == COLUMN_TYPE_TIME) {
        block->first_ns = MIN(block->first_ns, least);
        block->last_ns = MAX(block->last_ns, most);
    }
    if (slice->column->type == COLUMN_TYPE_DURATION) {
        uint64_t last_ns = last_end_ns(slice);
        block->last_ns = MAX(block->last_ns, last_ns);
    }
    if (slice->column->type == COLUMN_TYPE_WEIGHT)
        block->total_weight += sum;
    if (least == most)
        return ENCODING_CONSTANT;
    /* Differences spread repeated values over more codes, so they must win clearly. */
    return bits_saved > 2 * (int64_t)slice->row_count ? ENCODING_DIFFERENCES : ENCODING_NUMBERS;
}

static void encode_numbers(const struct slice *slice, enum encoding encoding, struct text *out)
{
    size_t count = encoding == ENCODING_CONSTANT ? 1 : slice->row_count;
    char *at = text_reserve(out, count * LEB_LIMIT_BYTES);
    uint64_t previous = 0;
    for (size_t row = 0; row < count; row++) {
        uint64_t value = number_at(slice, row);
        at = put_leb(at, encoding == ENCODING_DIFFERENCES ? zigzag(value - previous) : value);
        previous = value;
    }
    text_set_length(out, (size_t)(at - out->data));
}

static void encode_bytes(const struct slice *slice, struct text *out)
{
    for (size_t row = 0; row < slice->row_count; row++) {
        struct bytes value = schema_get_bytes(slice->column, slice->rows + row * slice->row_bytes);
        append_leb(out, value.size_bytes);
        text_append(out, value.data, value.size_bytes);
        text_append_char(out, '\0');
    }
}

/* The compressed form of codec->plain if that is smaller, or else codec->plain itself. */
static const struct text *compress(struct column_codec *codec, int level)
{
    const struct text *plain = &codec->plain;
    if (plain->length < WORTH_COMPRESSING_BYTES)
        return plain;
    if (!codec->compressor)
        codec->compressor = ZSTD_createCCtx();
    if (!codec->compressor)
        return plain;
    text_set_length(&codec->packed, 0);
    size_t size_bytes =
        ZSTD_compressCCtx(codec->compressor, text_reserve(&codec->packed, plain->length),
                          plain->length - 1, plain->data, plain->length, level);
    if (ZSTD_isError(size_bytes))
        return plain;
    text_set_length(&codec->packed, size_bytes);
    return &codec->packed;
}

void columns_encode(struct column_codec *codec, enum table table, const void *rows,
                    struct store_block *block, struct text *payload_out)
{
    const struct schema_table *schema = &schema_tables[table];
    block->first_ns = UINT64_MAX;
    for (size_t i = 0; i < schema->column_count; i++) {
        struct slice slice = {&schema->columns[i], (char *)rows, schema->row_bytes,
                              block->row_count};
        enum encoding encoding =
            schema_is_bytes(slice.column) ? ENCODING_BYTES : choose_encoding(&slice, block);
        if (encoding == ENCODING_CONSTANT && number_at(&slice, 0) == 0)
            continue;
        text_set_length(&codec->plain, 0);
        if (encoding == ENCODING_BYTES)
            encode_bytes(&slice, &codec->plain);
        else
            encode_numbers(&slice, encoding, &codec->plain);

        const struct text *stored =
            compress(codec, encoding == ENCODING_BYTES ? TEXT_LEVEL : NUMBER_LEVEL);
        text_append(payload_out, slice.column->name, strlen(slice.column->name) + 1);
        append_leb(payload_out, encoding);
        append_leb(payload_out, codec->plain.length);
        append_leb(payload_out, stored->length);
        text_append(payload_out, stored->data, stored->length);
    }
    block->first_ns = MIN(block->first_ns, block->last_ns);
}

static bool decode_numbers(const struct slice *slice, uint64_t encoding, struct cursor in)
{
    bool narrow = schema_is_narrow(slice->column);
    char *field = slice->rows + slice->column->offset_bytes;
    uint64_t value = encoding == ENCODING_CONSTANT ? cursor_uleb(&in) : 0, all_bits = 0;
    for (size_t row = slice->row_count; row > 0; row--, field += slice->row_bytes) {
        if (encoding == ENCODING_NUMBERS)
            value = cursor_uleb(&in);
        else if (encoding == ENCODING_DIFFERENCES)
            value += unzigzag(cursor_uleb(&in));
        all_bits |= value;
        if (narrow)
            *(uint32_t *)field = (uint32_t)value;
        else
            *(uint64_t *)field = value;
    }
    return !in.failed && cursor_left(&in) == 0 && !(narrow && all_bits > UINT32_MAX);
}

static bool decode_bytes(const struct slice *slice, struct cursor in)
{
    for (size_t row = 0; row < slice->row_count; row++) {
        struct bytes value = cursor_bytes(&in, cursor_uleb(&in));
        if (cursor_u8(&in) != 0 || in.failed)
            return false;
        if (value.size_bytes)
            schema_set_bytes(slice->column, slice->rows + row * slice->row_bytes, value);
    }
    return cursor_left(&in) == 0;
}

static bool decompress(struct column_codec *codec, struct bytes stored, void *out,
                       size_t plain_bytes)
{
    if (stored.size_bytes == plain_bytes) {
        memcpy(out, stored.data, plain_bytes);
        return true;
    }
    if (!codec->decompressor)
        codec->decompressor = ZSTD_createDCtx();
    return codec->decompressor &&
           ZSTD_decompressDCtx(codec->decompressor, out, plain_bytes, stored.data,
                               stored.size_bytes) == plain_bytes;
}

static bool decode_column(struct column_codec *codec, const struct slice *slice, uint64_t encoding,
                          struct bytes stored, uint64_t plain_bytes, struct arena *arena)
{
    bool is_bytes = schema_is_bytes(slice->column);
    uint64_t limit_bytes = is_bytes ? BLOCK_COLUMN_LIMIT_BYTES : slice->row_count * LEB_LIMIT_BYTES;
    if (encoding > ENCODING_CONSTANT || is_bytes != (encoding == ENCODING_BYTES) || !stored.data ||
        plain_bytes > limit_bytes)
        return false;
    text_set_length(&codec->plain, 0);
    void *plain =
        is_bytes ? arena_alloc(arena, plain_bytes, 1) : text_reserve(&codec->plain, plain_bytes);
    if (!decompress(codec, stored, plain, plain_bytes))
        return false;
    struct cursor in = cursor_over((struct bytes){plain, plain_bytes});
    return is_bytes ? decode_bytes(slice, in) : decode_numbers(slice, encoding, in);
}

bool columns_decode(struct column_codec *codec, enum table table, struct bytes payload,
                    size_t row_count, struct arena *arena, void *rows_out)
{
    const struct schema_table *schema = &schema_tables[table];
    schema_clear_rows(table, rows_out, row_count);
    struct cursor in = cursor_over(payload);
    while (cursor_left(&in)) {
        const char *name = cursor_string(&in);
        uint64_t encoding = cursor_uleb(&in);
        uint64_t plain_bytes = cursor_uleb(&in);
        struct bytes stored = cursor_bytes(&in, cursor_uleb(&in));
        for (size_t i = 0; i < schema->column_count && !in.failed; i++) {
            struct slice slice = {&schema->columns[i], rows_out, schema->row_bytes, row_count};
            if (strcmp(slice.column->name, name) == 0 &&
                !decode_column(codec, &slice, encoding, stored, plain_bytes, arena))
                return false;
        }
    }
    return !in.failed;
}
