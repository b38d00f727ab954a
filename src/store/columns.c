#include "store/columns.h"

#include <zstd.h>

#include "base/leb.h"
#include "base/memory.h"
#include "base/x86.h"
#include "store/recent_values.h"

enum {
    ROWS_IN_CACHE = 32,
    JUDGED_ROWS = 256,
    WORTH_COMPRESSING_BYTES = 32,
    /* Numbers gain from entropy coding alone, text also from a longer search. */
    NUMBER_LEVEL = 1,
    TEXT_LEVEL = 3,
};

void column_codec_release(struct column_codec *codec)
{
    ZSTD_freeCCtx(codec->compressor);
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
    return (struct slice){&schema->columns[column], rows, schema->row_bytes, row_count,
                          schema_has_durations(schema, column)};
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
        for (const char *next = end; next < end + (end - start); next += X86_CACHE_LINE_BYTES)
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
static enum column_encoding choose_encoding(const struct slice *slice)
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

static void encode_numbers(const struct slice *slice, enum column_encoding encoding,
                           struct text *out)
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
    bool holds_spans = schema_has_durations(schema, 0);
    block->first_ns = UINT64_MAX;
    /* Backwards, so that durations are decoded before the times that build on them. */
    for (size_t i = schema->column_count; i-- > 0;) {
        struct slice slice = slice_of(schema, i, (void *)rows, block->row_count);
        add_to_totals(&slice, block);
        enum column_encoding encoding = schema_is_bytes(slice.column) ? ENCODING_BYTES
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

size_t columns_rows_for_block(enum table table, const char *rows, size_t count)
{
    const struct schema_table *schema = &schema_tables[table];
    count = MIN(count, schema->kind == TABLE_KIND_EVENTS ? (size_t)EVENT_BLOCK_ROWS
                                                         : (size_t)BLOCK_ROW_LIMIT);
    for (size_t i = 0; i < schema->column_count; i++) {
        if (!schema_is_bytes(&schema->columns[i]))
            continue;
        size_t row = 0;
        for (size_t size_bytes = 0; row < count && size_bytes < BLOCK_VALUES_BYTES; row++)
            size_bytes +=
                schema_get_bytes(&schema->columns[i], rows + row * schema->row_bytes).size_bytes;
        count = row;
    }
    return count;
}
