#include "store/column_reader.h"

#include <zstd.h>

#include "base/leb.h"
#include "base/memory.h"
#include "store/columns.h"
#include "store/recent_values.h"

/* All columns are decoded for so many rows before the next, which keeps those in the first cache.
 */
enum {
    TILE_ROW_COUNT = 256
};

/* zstd takes at least 4 bytes for 128 KiB, so a column that claims more is malformed. */
enum {
    BEST_RATIO = 1 << 15
};

/* A column as its payload has it. */
struct stored_column {
    const char *name;
    uint64_t encoding, plain_bytes;
    struct bytes bytes;
};

/* A column on its way into the rows. */
struct column_source {
    const struct schema_column *column;
    bool has_durations;
    enum column_encoding encoding;
    struct bytes stored;
    size_t plain_bytes;
    struct cursor in;
    uint64_t previous, highest;
    struct recent_values recent;
};

struct tile {
    char *rows;
    size_t row_bytes, row_count;
};

void column_reader_release(struct column_reader *reader)
{
    ZSTD_freeDCtx(reader->decompressor);
    text_release(&reader->plain);
    vec_release(&reader->sources);
    *reader = (struct column_reader){0};
}

/* A time may be coded by its duration, which then is needed too. */
static bool is_wanted(const struct column_request *request, const struct schema_column *column)
{
    return column_set_has(request->columns, column) ||
           (column->type == COLUMN_TYPE_DURATION && column_set_has(request->columns, column - 1));
}

static bool is_sound(const struct column_source *source, uint64_t encoding, uint64_t plain_bytes,
                     size_t row_count)
{
    bool is_bytes = schema_is_bytes(source->column);
    return encoding <= ENCODING_NEAREST && is_bytes == (encoding == ENCODING_BYTES) &&
           !(encoding == ENCODING_NEAREST && schema_is_narrow(source->column)) &&
           source->stored.data &&
           plain_bytes <= (is_bytes ? BLOCK_COLUMN_LIMIT_BYTES : row_count * LEB_LIMIT_BYTES);
}

static struct stored_column take_column(struct cursor *in)
{
    struct stored_column column = {.name = cursor_string(in)};
    column.encoding = cursor_uleb(in);
    column.plain_bytes = cursor_uleb(in);
    column.bytes = cursor_bytes(in, cursor_uleb(in));
    if (column.plain_bytes / BEST_RATIO > column.bytes.size_bytes)
        cursor_fail(in);
    return column;
}

uint64_t column_reader_text_bytes(struct bytes payload)
{
    uint64_t total_bytes = 0;
    for (struct cursor in = cursor_over(payload); cursor_left(&in);) {
        struct stored_column column = take_column(&in);
        total_bytes += column.encoding == ENCODING_BYTES && !in.failed ? column.plain_bytes : 0;
    }
    return total_bytes;
}

static bool find_sources(struct column_reader *reader, const struct column_request *request,
                         struct bytes payload)
{
    const struct schema_table *schema = &schema_tables[request->table];
    reader->sources.count = 0;
    struct cursor in = cursor_over(payload);
    while (cursor_left(&in)) {
        struct stored_column stored = take_column(&in);
        for (size_t i = 0; i < schema->column_count && !in.failed; i++) {
            const struct schema_column *column = &schema->columns[i];
            if (strcmp(column->name, stored.name) != 0 || !is_wanted(request, column))
                continue;
            struct column_source source = {column, schema_has_durations(schema, i),
                                           (enum column_encoding)stored.encoding, stored.bytes,
                                           .plain_bytes = (size_t)stored.plain_bytes};
            if (!is_sound(&source, stored.encoding, stored.plain_bytes, request->row_count) ||
                reader->sources.count == schema->column_count)
                return false;
            VEC_PUSH(&reader->sources, source);
        }
    }
    return !in.failed;
}

static bool decompress(struct column_reader *reader, struct column_source *source, void *out)
{
    source->in = cursor_over((struct bytes){out, source->plain_bytes});
    if (source->stored.size_bytes == source->plain_bytes) {
        memcpy(out, source->stored.data, source->plain_bytes);
        return true;
    }
    if (!reader->decompressor)
        reader->decompressor = memory_require(ZSTD_createDCtx());
    return ZSTD_decompressDCtx(reader->decompressor, out, source->plain_bytes, source->stored.data,
                               source->stored.size_bytes) == source->plain_bytes;
}

static bool open_sources(struct column_reader *reader, struct arena *arena)
{
    size_t numbers_bytes = 0;
    VEC_EACH(source, &reader->sources)
        numbers_bytes += source->encoding == ENCODING_BYTES ? 0 : source->plain_bytes;
    char *numbers = text_reserve(&reader->plain, numbers_bytes);
    VEC_EACH(source, &reader->sources) {
        bool is_bytes = source->encoding == ENCODING_BYTES;
        if (!decompress(reader, source,
                        is_bytes ? arena_alloc(arena, source->plain_bytes, 1) : numbers))
            return false;
        numbers += is_bytes ? 0 : source->plain_bytes;
        if (source->encoding == ENCODING_CONSTANT)
            source->highest = source->previous = cursor_uleb(&source->in);
    }
    return true;
}

/* Inlined with constant arguments, so that each form has a loop without tests. */
__attribute__((always_inline)) static inline void store_numbers(struct column_source *source,
                                                                struct tile tile,
                                                                const uint64_t *codes,
                                                                enum column_encoding encoding)
{
    char *field = tile.rows + source->column->offset_bytes;
    uint64_t value = source->previous, highest = source->highest;
    if (schema_is_narrow(source->column)) {
#pragma GCC unroll 4
        for (size_t i = 0; i < tile.row_count; i++, field += tile.row_bytes) {
            if (encoding != ENCODING_CONSTANT) {
                value = encoding == ENCODING_NUMBERS ? codes[i] : value + leb_unzigzag(codes[i]);
                highest = MAX(highest, value);
            }
            *(uint32_t *)field = (uint32_t)value;
        }
    } else {
#pragma GCC unroll 4
        for (size_t i = 0; i < tile.row_count; i++, field += tile.row_bytes) {
            if (encoding != ENCODING_CONSTANT)
                value = encoding == ENCODING_NUMBERS ? codes[i] : value + leb_unzigzag(codes[i]);
            *(uint64_t *)field = value;
        }
    }
    source->previous = value;
    source->highest = highest;
}

static void store_nearest(struct column_source *source, struct tile tile, const uint64_t *codes)
{
    struct recent_values recent = source->recent;
    const bool has_durations = source->has_durations;
    char *field = tile.rows + source->column->offset_bytes;
    for (size_t i = 0; i < tile.row_count; i++, field += tile.row_bytes) {
        uint64_t *value = (uint64_t *)field;
        *value = recent_values_decode(&recent, codes[i]);
        recent_values_add(&recent, *value + (has_durations ? value[1] : 0));
    }
    source->recent = recent;
}

static void store_bytes(struct column_source *source, struct tile tile)
{
    for (size_t i = 0; i < tile.row_count; i++) {
        struct bytes value = cursor_bytes(&source->in, cursor_uleb(&source->in));
        if (cursor_u8(&source->in) != 0)
            cursor_fail(&source->in);
        if (!value.size_bytes || source->in.failed)
            value = (struct bytes){
                source->column->type == COLUMN_TYPE_TEXT ? (const uint8_t *)"" : NULL, 0};
        schema_set_bytes(source->column, tile.rows + i * tile.row_bytes, value);
    }
}

static void store_column(struct column_source *source, struct tile tile)
{
    uint64_t codes[TILE_ROW_COUNT];
    if (source->encoding != ENCODING_BYTES && source->encoding != ENCODING_CONSTANT)
        leb_take_many(&source->in, tile.row_count, codes);
    switch (source->encoding) {
    case ENCODING_NUMBERS:
        store_numbers(source, tile, codes, ENCODING_NUMBERS);
        break;
    case ENCODING_DIFFERENCES:
        store_numbers(source, tile, codes, ENCODING_DIFFERENCES);
        break;
    case ENCODING_CONSTANT:
        store_numbers(source, tile, NULL, ENCODING_CONSTANT);
        break;
    case ENCODING_NEAREST:
        store_nearest(source, tile, codes);
        break;
    case ENCODING_BYTES:
        store_bytes(source, tile);
    }
}

static bool refers_backwards(const struct schema_column *column, struct tile tile, size_t first_id)
{
    const char *field = tile.rows + column->offset_bytes;
    bool holds = true;
    for (size_t i = 0; i < tile.row_count; i++, field += tile.row_bytes)
        holds &= *(const uint32_t *)field < first_id + i;
    return holds;
}

static bool ended_well(const struct column_source *source, const struct column_request *request)
{
    const struct schema_column *column = source->column;
    uint64_t limit = column->type == COLUMN_TYPE_REF ? request->highest_ids[column->target]
                     : schema_is_narrow(column)      ? UINT32_MAX
                                                     : UINT64_MAX;
    return !source->in.failed && cursor_left(&source->in) == 0 && source->highest <= limit;
}

bool column_reader_decode(struct column_reader *reader, const struct column_request *request,
                          struct bytes payload, struct arena *arena, void *rows_out)
{
    if (!find_sources(reader, request, payload) || !open_sources(reader, arena))
        return false;
    size_t row_bytes = schema_tables[request->table].row_bytes;
    for (size_t first = 0; first < request->row_count; first += TILE_ROW_COUNT) {
        struct tile tile = {(char *)rows_out + first * row_bytes, row_bytes,
                            MIN(request->row_count - first, (size_t)TILE_ROW_COUNT)};
        /* The tile before has the constant columns, and the empty ones. */
        if (first)
            memcpy(tile.rows, tile.rows - TILE_ROW_COUNT * row_bytes, tile.row_count * row_bytes);
        else
            schema_clear_rows(request->table, tile.rows, tile.row_count);
        VEC_EACH(source, &reader->sources) {
            if (first && source->encoding == ENCODING_CONSTANT)
                continue;
            store_column(source, tile);
            if (request->first_id && source->column->target == request->table &&
                !refers_backwards(source->column, tile, request->first_id + first))
                return false;
        }
    }
    VEC_EACH(source, &reader->sources) {
        if (!ended_well(source, request))
            return false;
    }
    return true;
}
