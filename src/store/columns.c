#include "store/columns.h"

#include <math.h>

#include "base/leb.h"
#include "base/memory.h"
#include "store/recent_values.h"

enum {
    /* All columns are encoded for so many rows before the next, which keeps those in the first
     * cache. */
    TILE_ROW_COUNT = 64,
    CACHE_LINE_BYTES = 64,
    JUDGED_STRETCH_COUNT = 4,
    JUDGED_ROW_COUNT = 96, /* In each. */
    /* It is the slowest encoding, so the others must need more in a row, and it a bit less. */
    WORTH_NEAREST_BITS = 5,
};

/* A column of numbers on its way into plain bytes. It is constant until a row differs. */
struct column_draft {
    enum column_encoding encoding;
    size_t row_count;
    uint64_t previous;
    bool fitted_bytes; /* Each code of the last rows took one, as the next then tend to. */
    struct recent_values recent;
    struct text plain;
};

void column_codec_release(struct column_codec *codec)
{
    column_packer_release(&codec->packer);
    VEC_EACH(draft, &codec->drafts)
        text_release(&draft->plain);
    vec_release(&codec->drafts);
    for (enum table table = 0; table < TABLE_COUNT; table++)
        vec_release(&codec->habits[table]);
}

static void append_leb(struct text *out, uint64_t value)
{
    char *end = leb_put(text_reserve(out, LEB_LIMIT_BYTES), value);
    text_set_length(out, (size_t)(end - out->data));
}

/* One column of some rows. */
struct slice {
    const struct schema_column *column;
    const char *rows;
    size_t row_bytes, row_count;
    bool has_durations; /* In the next column. */
};

static struct slice slice_of(const struct schema_table *schema, size_t column, const void *rows,
                             size_t row_count)
{
    return (struct slice){&schema->columns[column], rows, schema->row_bytes, row_count,
                          schema_has_durations(schema, column)};
}

/* Sets in the row `out` the bits in which any of the rows differs from `base`. That finds all
 * constant columns at once, and most columns of an event block are. */
static void find_varying_bits(const char *base, const char *start, size_t row_bytes,
                              size_t row_count, char *out)
{
    typedef uint32_t lanes __attribute__((vector_size(16), aligned(4), may_alias));
    const char *end = start + row_count * row_bytes;
    size_t at = 0;
    for (; at + 2 * sizeof(lanes) <= row_bytes; at += 2 * sizeof(lanes)) {
        const lanes *first = (const lanes *)(base + at);
        lanes *bits = (lanes *)(out + at), low = bits[0], high = bits[1];
        for (const char *row = start; row < end; row += row_bytes) {
            low |= ((const lanes *)(row + at))[0] ^ first[0];
            high |= ((const lanes *)(row + at))[1] ^ first[1];
        }
        bits[0] = low;
        bits[1] = high;
    }
    for (; at < row_bytes; at += sizeof(uint32_t)) {
        uint32_t bits = *(uint32_t *)(out + at);
        for (const char *row = start; row < end; row += row_bytes)
            bits |= *(const uint32_t *)(row + at) ^ *(const uint32_t *)(base + at);
        *(uint32_t *)(out + at) = bits;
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

static void start_draft(struct column_draft *draft, enum column_encoding encoding)
{
    *draft = (struct column_draft){encoding, .plain = draft->plain};
    text_set_length(&draft->plain, 0);
}

/* As leb_put(), but with no branch between the two commonest lengths, which come at random. */
static inline char *put_code(char *at, uint64_t code)
{
    if (code >= 1 << 14)
        return leb_put(at, code);
    unsigned is_long = code >= 1 << 7;
    at[0] = (char)(code | is_long << 7);
    at[1] = (char)(code >> 7);
    return at + 1 + is_long;
}

/* Inlined with constant arguments, so that each form has a loop without tests. With `as_bytes` it
 * takes each code to fit in one, and the result says whether all did. */
__attribute__((always_inline)) static inline bool put_numbers(struct column_draft *draft,
                                                              struct slice slice, bool is_narrow,
                                                              bool as_differences, bool as_bytes,
                                                              char **end)
{
    const char *field = slice.rows + slice.column->offset_bytes;
    uint64_t previous = draft->previous, bits = 0;
    char *at = *end;
#pragma GCC unroll 4
    for (size_t left = slice.row_count; left > 0; left--, field += slice.row_bytes) {
        uint64_t value = is_narrow ? *(const uint32_t *)field : *(const uint64_t *)field;
        uint64_t code = as_differences ? leb_zigzag(value - previous) : value;
        if (as_bytes)
            *at++ = (char)code;
        else
            at = put_code(at, code);
        bits |= code;
        previous = value;
    }
    draft->fitted_bytes = bits < 1 << 7;
    if (as_bytes && !draft->fitted_bytes)
        return false;
    draft->previous = previous;
    *end = at;
    return true;
}

__attribute__((always_inline)) static inline char *
put_quickly(struct column_draft *draft, struct slice slice, bool is_narrow, char *at)
{
    if (draft->encoding == ENCODING_DIFFERENCES) {
        if (!draft->fitted_bytes || !put_numbers(draft, slice, is_narrow, true, true, &at))
            put_numbers(draft, slice, is_narrow, true, false, &at);
    } else if (!draft->fitted_bytes || !put_numbers(draft, slice, is_narrow, false, true, &at)) {
        put_numbers(draft, slice, is_narrow, false, false, &at);
    }
    return at;
}

/* NULL if a value is too far from all others. */
static char *put_nearest(struct slice slice, struct recent_values *latest, char *at)
{
    struct recent_values recent = *latest;
    const char *field = slice.rows + slice.column->offset_bytes;
    for (size_t left = slice.row_count; left > 0; left--, field += slice.row_bytes) {
        const uint64_t *value = (const uint64_t *)field;
        uint64_t code = 0;
        if (!recent_values_code(&recent, *value, &code))
            return NULL;
        recent_values_add(&recent, *value + (slice.has_durations ? value[1] : 0));
        at = put_code(at, code);
    }
    *latest = recent;
    return at;
}

/* Adds the rows up to `end` that it lacks. False, as put_nearest() may be. */
static bool extend_draft(struct column_draft *draft, struct slice slice, size_t end)
{
    slice.rows += draft->row_count * slice.row_bytes;
    slice.row_count = end - draft->row_count;
    char *at = text_reserve(&draft->plain, slice.row_count * LEB_LIMIT_BYTES);
    if (draft->encoding == ENCODING_NEAREST)
        at = put_nearest(slice, &draft->recent, at);
    else if (schema_is_narrow(slice.column))
        at = put_quickly(draft, slice, true, at);
    else
        at = put_quickly(draft, slice, false, at);
    if (at)
        text_set_length(&draft->plain, (size_t)(at - draft->plain.data));
    draft->row_count = end;
    return at != NULL;
}

/* What these bytes would take with the best code for each, whatever comes before it. */
static double entropy_bits(const struct text *plain)
{
    uint32_t counts[UINT8_MAX + 1] = {0};
    for (size_t i = 0; i < plain->length; i++)
        counts[(uint8_t)plain->data[i]]++;
    double bits = 0;
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        bits += counts[i] ? counts[i] * log2((double)plain->length / counts[i]) : 0;
    return bits;
}

/* Encodes a few stretches of the rows, and gives about the bits that a row takes. */
static double try_encoding(struct column_draft *draft, const struct slice *slice,
                           enum column_encoding encoding)
{
    start_draft(draft, encoding);
    size_t count = 0, step = MAX(slice->row_count / JUDGED_STRETCH_COUNT, (size_t)JUDGED_ROW_COUNT);
    for (size_t first = 0; first < slice->row_count; first += step) {
        size_t end = MIN(first + JUDGED_ROW_COUNT, slice->row_count);
        draft->row_count = first;
        if (!extend_draft(draft, *slice, end))
            return INFINITY;
        count += end - first;
    }
    /* A little for each byte, because fewer are quicker to write and to read. */
    return (entropy_bits(&draft->plain) + (double)draft->plain.length / 4) / (double)count;
}

static enum column_encoding choose_encoding(struct column_draft *draft, const struct slice *slice,
                                            bool may_be_nearest)
{
    double plain_bits = try_encoding(draft, slice, ENCODING_NUMBERS);
    double difference_bits = try_encoding(draft, slice, ENCODING_DIFFERENCES);
    double bits = MIN(plain_bits, difference_bits);
    if (may_be_nearest && bits > WORTH_NEAREST_BITS &&
        try_encoding(draft, slice, ENCODING_NEAREST) + 1 < bits)
        return ENCODING_NEAREST;
    return difference_bits < plain_bits ? ENCODING_DIFFERENCES : ENCODING_NUMBERS;
}

/* For a column that varies. */
static void encode_up_to(struct column_draft *draft, const struct slice *slice, size_t end)
{
    if (draft->encoding == ENCODING_CONSTANT)
        start_draft(draft, choose_encoding(draft, slice, !schema_is_narrow(slice->column)));
    if (!extend_draft(draft, *slice, end)) {
        start_draft(draft, choose_encoding(draft, slice, false));
        extend_draft(draft, *slice, end);
    }
}

/* Reads the rows from memory once, for the totals and all columns of numbers that vary. */
static void encode_numbers(const struct schema_table *schema, const char *rows,
                           struct column_draft *drafts, struct store_block *block)
{
    CLEANUP(memory_cleanup) char *varying = memory_alloc(1, schema->row_bytes);
    const size_t tile_bytes = TILE_ROW_COUNT * schema->row_bytes;
    block->first_ns = UINT64_MAX;
    for (size_t first = 0; first < block->row_count; first += TILE_ROW_COUNT) {
        size_t count = MIN(block->row_count - first, (size_t)TILE_ROW_COUNT);
        const char *tile = rows + first * schema->row_bytes;
        for (size_t at = 0; at < tile_bytes; at += CACHE_LINE_BYTES)
            __builtin_prefetch(tile + tile_bytes + at);
        find_varying_bits(rows, tile, schema->row_bytes, count, varying);
        for (size_t i = 0; i < schema->column_count; i++) {
            struct slice part = slice_of(schema, i, tile, count);
            add_to_totals(&part, block);
            if (schema_is_bytes(part.column) || !schema_get_number(part.column, varying))
                continue;
            struct slice whole = slice_of(schema, i, rows, block->row_count);
            encode_up_to(&drafts[i], &whole, first + count);
        }
    }
    block->first_ns = MIN(block->first_ns, block->last_ns);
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

void columns_encode(struct column_codec *codec, enum table table, const void *rows,
                    struct store_block *block, struct text *payload_out)
{
    const struct schema_table *schema = &schema_tables[table];
    VEC_EXTEND(&codec->drafts, schema->column_count);
    VEC_EXTEND(&codec->habits[table], schema->column_count);
    for (size_t i = 0; i < schema->column_count; i++)
        start_draft(&codec->drafts.items[i],
                    schema_is_bytes(&schema->columns[i]) ? ENCODING_BYTES : ENCODING_CONSTANT);
    encode_numbers(schema, rows, codec->drafts.items, block);

    /* Backwards, so that durations are decoded before the times that build on them. */
    for (size_t i = schema->column_count; i-- > 0;) {
        struct slice slice = slice_of(schema, i, rows, block->row_count);
        struct column_draft *draft = &codec->drafts.items[i];
        if (draft->encoding == ENCODING_CONSTANT && schema_get_number(slice.column, rows) == 0)
            continue;
        if (draft->encoding == ENCODING_CONSTANT)
            append_leb(&draft->plain, schema_get_number(slice.column, rows));
        else if (draft->encoding == ENCODING_BYTES)
            encode_bytes(&slice, &draft->plain);

        const struct text *stored =
            draft->encoding == ENCODING_BYTES
                ? column_packer_pack_texts(&codec->packer, &draft->plain)
                : column_packer_pack_numbers(&codec->packer, &draft->plain,
                                             &codec->habits[table].items[i]);
        text_append(payload_out, slice.column->name, strlen(slice.column->name) + 1);
        append_leb(payload_out, draft->encoding);
        append_leb(payload_out, draft->plain.length);
        append_leb(payload_out, stored->length);
        text_append(payload_out, stored->data, stored->length);
    }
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
