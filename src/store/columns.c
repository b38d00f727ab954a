#include "store/columns.h"

#include <zstd.h>

#include "base/leb.h"
#include "base/memory.h"
#include "store/recent_values.h"

enum encoding {
    ENCODING_NUMBERS = 0,     /* LEB128. */
    ENCODING_DIFFERENCES = 1, /* From the row before, in zigzag LEB128. */
    ENCODING_BYTES = 2,       /* For each row a LEB128 length, the bytes, and a NUL. */
    ENCODING_CONSTANT = 3,    /* One LEB128 for all rows. */
    /* In LEB128 as recent_values.h says. The recent values of a TIME with a DURATION are the ends.
     */
    ENCODING_NEAREST = 4,
};

enum {
    ROWS_IN_CACHE = 32,
    CACHE_LINE_BYTES = 64,
    JUDGED_ROWS = 256,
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

static void append_leb(struct text *out, uint64_t value)
{
    char *end = leb_put(text_reserve(out, LEB_LIMIT_BYTES), value);
    text_set_length(out, (size_t)(end - out->data));
}

/* One column of some rows. */
struct slice {
    const struct schema_column *column;
    char *rows;
    size_t row_bytes, row_count;
    bool has_durations; /* In the next column. */
};

static struct slice slice_of(const struct schema_table *schema, size_t column, void *rows,
                             size_t row_count)
{
    bool has_durations = column + 1 < schema->column_count &&
                         schema->columns[column + 1].type == COLUMN_TYPE_DURATION;
    return (struct slice){&schema->columns[column], rows, schema->row_bytes, row_count,
                          has_durations};
}

static uint64_t number_at(const struct slice *slice, size_t row)
{
    return schema_get_number(slice->column, slice->rows + row * slice->row_bytes);
}

/* Sets in the zeroed row `out` the bits in which any row differs from the first. One pass through
 * memory finds all constant columns, and most columns of an event block are. */
static void find_varying_bits(const char *rows, size_t row_bytes, size_t row_count, char *out)
{
    typedef uint32_t lanes __attribute__((vector_size(16), aligned(4), may_alias));
    size_t lanes_bytes = row_bytes - row_bytes % sizeof(lanes);
    for (size_t first = 0; first < row_count; first += ROWS_IN_CACHE) {
        const char *start = rows + first * row_bytes;
        const char *end = rows + MIN(first + ROWS_IN_CACHE, row_count) * row_bytes;
        for (const char *next = end; next < end + (end - start); next += CACHE_LINE_BYTES)
            __builtin_prefetch(next);
        for (size_t at = 0; at < lanes_bytes; at += sizeof(lanes)) {
            lanes bits = *(lanes *)(out + at), base = *(const lanes *)(rows + at);
            for (const char *row = start; row < end; row += row_bytes)
                bits |= *(const lanes *)(row + at) ^ base;
            *(lanes *)(out + at) = bits;
        }
        for (size_t at = lanes_bytes; at < row_bytes; at += sizeof(uint32_t)) {
            for (const char *row = start; row < end; row += row_bytes)
                *(uint32_t *)(out + at) |=
                    *(const uint32_t *)(row + at) ^ *(const uint32_t *)(rows + at);
        }
    }
}

static void add_to_totals(const struct slice *slice, struct store_block *block)
{
    const struct schema_column *column = slice->column;
    if (column->type != COLUMN_TYPE_TIME && column->type != COLUMN_TYPE_WEIGHT)
        return;
    uint64_t least = UINT64_MAX, most = 0, sum = 0;
    const char *field = slice->rows + column->offset_bytes;
    for (size_t row = slice->row_count; row > 0; row--, field += slice->row_bytes) {
        const uint64_t *value = (const uint64_t *)field;
        least = MIN(least, *value);
        most = MAX(most, *value + (slice->has_durations ? value[1] : 0));
        sum += *value;
    }
    if (column->type == COLUMN_TYPE_WEIGHT) {
        block->total_weight += sum;
    } else {
        block->first_ns = MIN(block->first_ns, least);
        block->last_ns = MAX(block->last_ns, most);
    }
}

static uint64_t duration_at(const struct slice *slice, size_t row)
{
    return slice->has_durations
               ? schema_get_number(slice->column + 1, slice->rows + row * slice->row_bytes)
               : 0;
}

static int bit_count(uint64_t value)
{
    return 64 - __builtin_clzll(value | 1);
}

/* It is the slowest encoding, so the others must need over a byte in a row, and it a bit less. */
static bool nearest_wins(const struct slice *slice)
{
    struct recent_values recent = {0};
    size_t count = MIN(slice->row_count, (size_t)JUDGED_ROWS),
           first = (slice->row_count - count) / 2;
    int64_t plain_bits = 0, difference_bits = 0, nearest_bits = 0;
    for (size_t row = first + 1; row < first + count; row++) {
        uint64_t value = number_at(slice, row), code = 0;
        recent_values_code(&recent, value, &code);
        recent_values_add(&recent, value + duration_at(slice, row));
        plain_bits += bit_count(value);
        difference_bits += bit_count(leb_zigzag(value - number_at(slice, row - 1)));
        nearest_bits += bit_count(code);
    }
    int64_t other_bits = MIN(plain_bits, difference_bits);
    return other_bits > 8 * (int64_t)count && nearest_bits + (int64_t)count < other_bits;
}

/* False, with nothing added, if a value is too far from all others. */
static bool encode_nearest(const struct slice *slice, struct text *out)
{
    struct recent_values recent = {0};
    char *at = text_reserve(out, slice->row_count * LEB_LIMIT_BYTES);
    for (size_t row = 0; row < slice->row_count; row++) {
        uint64_t value = number_at(slice, row), code = 0;
        if (!recent_values_code(&recent, value, &code))
            return false;
        recent_values_add(&recent, value + duration_at(slice, row));
        at = leb_put(at, code);
    }
    text_set_length(out, (size_t)(at - out->data));
    return true;
}

/* Judges by some of the rows. An odd stride keeps out of step with their patterns. */
static enum encoding choose_encoding(const struct slice *slice)
{
    int64_t bits_saved = 0, count = 0;
    for (size_t row = 1; row < slice->row_count; row += slice->row_count / JUDGED_ROWS | 1) {
        uint64_t value = number_at(slice, row), difference = value - number_at(slice, row - 1);
        bits_saved += bit_count(value) - bit_count(leb_zigzag(difference));
        count++;
    }
    /* Differences spread repeated values over more codes, so they must win clearly. */
    return bits_saved > 2 * count ? ENCODING_DIFFERENCES : ENCODING_NUMBERS;
}

static void encode_numbers(const struct slice *slice, enum encoding encoding, struct text *out)
{
    size_t count = encoding == ENCODING_CONSTANT ? 1 : slice->row_count;
    char *at = text_reserve(out, count * LEB_LIMIT_BYTES);
    /* Copies, which the stores through `at` cannot be taken to change. */
    const struct schema_column column = *slice->column;
    const size_t row_bytes = slice->row_bytes;
    uint64_t previous = 0;
    for (const char *row = slice->rows; count > 0; count--, row += row_bytes) {
        uint64_t value = schema_get_number(&column, row);
        at = leb_put(at, encoding == ENCODING_DIFFERENCES ? leb_zigzag(value - previous) : value);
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
    CLEANUP(memory_cleanup) char *varying = memory_alloc(1, schema->row_bytes);
    find_varying_bits(rows, schema->row_bytes, block->row_count, varying);
    /* Spans are written as they end, which mixes the levels of their nesting. */
    bool holds_spans = slice_of(schema, 0, NULL, 0).has_durations;
    block->first_ns = UINT64_MAX;
    /* Backwards, so that durations are decoded before the times that build on them. */
    for (size_t i = schema->column_count; i-- > 0;) {
        struct slice slice = slice_of(schema, i, (void *)rows, block->row_count);
        add_to_totals(&slice, block);
        enum encoding encoding = schema_is_bytes(slice.column) ? ENCODING_BYTES
                                 : schema_get_number(slice.column, varying)
                                     ? choose_encoding(&slice)
                                     : ENCODING_CONSTANT;
        if (encoding == ENCODING_CONSTANT && number_at(&slice, 0) == 0)
            continue;
        text_set_length(&codec->plain, 0);
        if (encoding == ENCODING_BYTES)
            encode_bytes(&slice, &codec->plain);
        else if (encoding != ENCODING_CONSTANT && holds_spans && !schema_is_narrow(slice.column) &&
                 nearest_wins(&slice) && encode_nearest(&slice, &codec->plain))
            encoding = ENCODING_NEAREST;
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
    const size_t row_bytes = slice->row_bytes;
    const bool are_short = cursor_left(&in) == slice->row_count;
    for (size_t row = slice->row_count; row > 0; row--, field += row_bytes) {
        if (encoding != ENCODING_CONSTANT) {
            uint64_t coded = are_short ? cursor_uleb(&in) : leb_take(&in);
            value = encoding == ENCODING_NUMBERS ? coded : value + leb_unzigzag(coded);
        }
        all_bits |= value;
        if (narrow)
            *(uint32_t *)field = (uint32_t)value;
        else
            *(uint64_t *)field = value;
    }
    return !in.failed && cursor_left(&in) == 0 && !(narrow && all_bits > UINT32_MAX);
}

static bool decode_nearest(const struct slice *slice, struct cursor in)
{
    struct recent_values recent = {0};
    char *field = slice->rows + slice->column->offset_bytes;
    for (size_t row = 0; row < slice->row_count; row++, field += slice->row_bytes) {
        uint64_t value = recent_values_decode(&recent, leb_take(&in));
        recent_values_add(&recent, value + duration_at(slice, row));
        *(uint64_t *)field = value;
    }
    return !in.failed && cursor_left(&in) == 0;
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
    if (encoding > ENCODING_NEAREST || is_bytes != (encoding == ENCODING_BYTES) || !stored.data ||
        plain_bytes > limit_bytes)
        return false;
    text_set_length(&codec->plain, 0);
    void *plain =
        is_bytes ? arena_alloc(arena, plain_bytes, 1) : text_reserve(&codec->plain, plain_bytes);
    if (!decompress(codec, stored, plain, plain_bytes))
        return false;
    struct cursor in = cursor_over((struct bytes){plain, plain_bytes});
    if (encoding == ENCODING_NEAREST)
        return !schema_is_narrow(slice->column) && decode_nearest(slice, in);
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
            struct slice slice = slice_of(schema, i, rows_out, row_count);
            if (strcmp(slice.column->name, name) == 0 &&
                !decode_column(codec, &slice, encoding, stored, plain_bytes, arena))
                return false;
        }
    }
    return !in.failed;
}
