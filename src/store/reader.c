#include "store/reader.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/hash.h"
#include "base/id_map.h"
#include "base/memory.h"
#include "base/os_file.h"
#include "base/os_thread.h"

/* No real table comes near this many rows for each byte of its file; a made-up one that does would
 * take all memory. */
enum {
    ROWS_PER_FILE_BYTE_LIMIT = 256
};

struct store_reader {
    struct os_mapping *mapping;
    struct store_layout layout;
    struct {
        VEC(struct store_block) blocks;
        char *rows;
        uint32_t count;
    } tables[TABLE_COUNT];
    struct arena values;
    struct id_map replacement_stacks; /* By restack_key(). */
    const char *incomplete_reason;
};

static struct error *malformed(const char *table_name)
{
    return error_new(ERROR_CORRUPT, "the table '%s' is malformed; record again", table_name);
}

/* Puts the rows, which are in the order written, at the ids in their first column. */
static struct error *place_by_key(struct store_reader *reader, enum table table)
{
    const struct schema_table *schema = &schema_tables[table];
    const struct schema_column *key = &schema->columns[0];
    __auto_type loaded = &reader->tables[table];
    CLEANUP(memory_cleanup) char *written = TAKE(loaded->rows);
    uint32_t written_count = loaded->count, id_limit = reader->tables[key->target].count;

    loaded->rows = memory_resize(NULL, (size_t)id_limit + 1, schema->row_bytes);
    schema_clear_rows(table, loaded->rows, (size_t)id_limit + 1);
    loaded->count = key->target == table ? 0 : id_limit;
    for (size_t i = 1; i <= written_count; i++) {
        const char *row = written + i * schema->row_bytes;
        uint64_t id = schema_get_number(key, row);
        if (id == 0 || id > id_limit)
            return malformed(schema->name);
        memcpy(loaded->rows + id * schema->row_bytes, row, schema->row_bytes);
        loaded->count = MAX(loaded->count, (uint32_t)id);
    }
    return NULL;
}

enum {
    LOADING_SHARE_COUNT = 8
};

struct loading {
    struct store_reader *reader;
    enum table table;
    _Atomic bool is_malformed;
};

static void load_blocks(struct loading *loading, size_t first, size_t end,
                        struct column_codec *codec)
{
    struct store_reader *reader = loading->reader;
    const struct store_block *blocks = reader->tables[loading->table].blocks.items;
    size_t row_bytes = schema_tables[loading->table].row_bytes;
    char *next = reader->tables[loading->table].rows + row_bytes;
    for (size_t i = 0; i < end && !loading->is_malformed;
         next += blocks[i++].row_count * row_bytes) {
        struct bytes payload = {reader->layout.file.data + blocks[i].file_offset +
                                    BLOCK_HEADER_BYTES,
                                blocks[i].payload_bytes};
        if (i >= first && !columns_decode(codec, loading->table, payload, blocks[i].row_count,
                                          &reader->values, next))
            loading->is_malformed = true;
    }
}

static void load_share(void *context, size_t share, unsigned worker)
{
    (void)worker;
    struct loading *loading = context;
    size_t count = loading->reader->tables[loading->table].blocks.count;
    CLEANUP(column_codec_release) struct column_codec codec = {0};
    load_blocks(loading, count * share / LOADING_SHARE_COUNT,
                count * (share + 1) / LOADING_SHARE_COUNT, &codec);
}

static bool has_bytes(const struct schema_table *schema)
{
    for (size_t i = 0; i < schema->column_count; i++) {
        if (schema_is_bytes(&schema->columns[i]))
            return true;
    }
    return false;
}

static struct error *load_table(struct store_reader *reader, enum table table,
                                struct column_codec *codec)
{
    const struct schema_table *schema = &schema_tables[table];
    __auto_type loaded = &reader->tables[table];
    uint64_t count = 0;
    VEC_EACH(block, &loaded->blocks)
        count += block->row_count;
    if (count >= UINT32_MAX || count / ROWS_PER_FILE_BYTE_LIMIT > reader->layout.file.size_bytes)
        return malformed(schema->name);

    loaded->count = (uint32_t)count;
    loaded->rows = memory_resize(NULL, count + 1, schema->row_bytes);
    schema_clear_rows(table, loaded->rows, 1);
    struct loading loading = {.reader = reader, .table = table};
    /* Texts go into one arena, so only tables of numbers can be decoded on several threads. */
    if (count > BLOCK_ROW_LIMIT && !has_bytes(schema))
        os_thread_for_each(LOADING_SHARE_COUNT, load_share, &loading);
    else
        load_blocks(&loading, 0, loaded->blocks.count, codec);
    if (loading.is_malformed)
        return malformed(schema->name);
    return schema->kind == TABLE_KIND_KEYED ? place_by_key(reader, table) : NULL;
}

/* `rows` starts with the row whose id is 1. */
static bool references_hold_in(const struct store_reader *reader, enum table table,
                               const char *rows, size_t first, size_t end)
{
    const struct schema_table *schema = &schema_tables[table];
    for (size_t i = schema->kind == TABLE_KIND_KEYED; i < schema->column_count; i++) {
        const struct schema_column *column = &schema->columns[i];
        if (column->type != COLUMN_TYPE_REF)
            continue;
        size_t highest_id = reader->tables[column->target].count;
        const char *field = rows + first * schema->row_bytes + column->offset_bytes;
        for (size_t row = first; row < end; row++, field += schema->row_bytes) {
            if (*(const uint32_t *)field > (column->target == table ? row : highest_id))
                return false;
        }
    }
    return true;
}

static bool references_hold(const struct store_reader *reader, enum table table, const char *rows,
                            size_t count)
{
    const size_t rows_in_cache = 256;
    for (size_t first = 0; first < count; first += rows_in_cache) {
        if (!references_hold_in(reader, table, rows, first, MIN(first + rows_in_cache, count)))
            return false;
    }
    return true;
}

static struct error *load_tables(struct store_reader *reader)
{
    VEC_EACH(block, &reader->layout.blocks) {
        enum table table = schema_find_table(block->name);
        if (table != TABLE_NONE)
            VEC_PUSH(&reader->tables[table].blocks, *block);
    }
    CLEANUP(column_codec_release) struct column_codec codec = {0};
    for (enum table table = 0; table < TABLE_COUNT; table++) {
        if (schema_tables[table].kind != TABLE_KIND_EVENTS)
            TRY(load_table(reader, table, &codec));
    }
    for (enum table table = 0; table < TABLE_COUNT; table++) {
        __auto_type loaded = &reader->tables[table];
        if (loaded->rows &&
            !references_hold(reader, table, loaded->rows + schema_tables[table].row_bytes,
                             loaded->count))
            return malformed(schema_tables[table].name);
    }
    return NULL;
}

static uint64_t restack_key(uint64_t time_ns, uint32_t stack)
{
    return hash_u64(stack) + time_ns;
}

static void index_restacks(struct store_reader *reader)
{
    const struct restack_row *rows = store_reader_rows(reader, TABLE_RESTACKS);
    for (uint32_t id = 1; id <= store_reader_count(reader, TABLE_RESTACKS); id++) {
        if (rows[id].replacement)
            id_map_put(&reader->replacement_stacks, restack_key(rows[id].time_ns, rows[id].stack),
                       rows[id].replacement);
    }
}

static void apply_restacks(const struct store_reader *reader, struct sample_row *rows, size_t count)
{
    for (struct sample_row *row = rows; row < rows + count; row++) {
        uint32_t replacement =
            id_map_get(&reader->replacement_stacks, restack_key(row->time_ns, row->stack));
        row->stack = replacement ? replacement : row->stack;
    }
}

static const char *find_incomplete_reason(struct store_reader *reader)
{
    bool finished = store_reader_statistic(reader, STATISTIC_FINISHED);
    if (reader->layout.condition == STORE_DAMAGED)
        return arena_printf(&reader->values,
                            "the file is damaged at byte %" PRIu64 ", and only what was committed "
                            "before that is read; copy it again, or record again",
                            reader->layout.damage_offset);
    if (!finished)
        return "it ends at its last commit, because the recorder was killed, failed or is still "
               "running, or the file was cut short; record or copy it again for the rest";
    if (reader->layout.condition == STORE_UNFINISHED)
        return "it has all samples but lacks its end, because the recorder was killed or the file "
               "was cut short; copy it again, or run 'hotspur resolve' on it";
    return NULL;
}

struct error *store_reader_open(const char *path, struct store_reader **out)
{
    CLEANUP(store_reader_cleanup) struct store_reader *reader = MEMORY_NEW(struct store_reader);
    TRY(os_mapping_open(path, &reader->mapping));
    struct bytes file = os_mapping_bytes(reader->mapping);
    TRY_CONTEXT(block_read_file_header(file), "reading %s", path);
    layout_find(file, &reader->layout);
    TRY_CONTEXT(load_tables(reader), "reading %s", path);
    index_restacks(reader);
    reader->incomplete_reason = find_incomplete_reason(reader);
    *out = TAKE(reader);
    return NULL;
}

void store_reader_close(struct store_reader *reader)
{
    if (!reader)
        return;
    for (enum table table = 0; table < TABLE_COUNT; table++) {
        vec_release(&reader->tables[table].blocks);
        free(reader->tables[table].rows);
    }
    arena_release(&reader->values);
    id_map_release(&reader->replacement_stacks);
    layout_release(&reader->layout);
    os_mapping_close(reader->mapping);
    free(reader);
}

const void *store_reader_rows(const struct store_reader *reader, enum table table)
{
    return reader->tables[table].rows;
}

uint32_t store_reader_count(const struct store_reader *reader, enum table table)
{
    return reader->tables[table].count;
}

const char *store_reader_property(const struct store_reader *reader, enum property property)
{
    const struct property_row *rows = store_reader_rows(reader, TABLE_PROPERTIES);
    uint32_t id = store_reader_count(reader, TABLE_PROPERTIES);
    while (id > 0 && strcmp(rows[id].name, schema_property_names[property]) != 0)
        id--;
    return rows[id].value;
}

uint64_t store_reader_statistic(const struct store_reader *reader, enum statistic statistic)
{
    const struct statistic_row *rows = store_reader_rows(reader, TABLE_STATISTICS);
    uint32_t id = store_reader_count(reader, TABLE_STATISTICS);
    while (id > 0 && strcmp(rows[id].name, schema_statistic_names[statistic]) != 0)
        id--;
    return rows[id].value;
}

const struct store_block *store_reader_blocks(const struct store_reader *reader, enum table table,
                                              size_t *count_out)
{
    *count_out = reader->tables[table].blocks.count;
    return reader->tables[table].blocks.items;
}

void store_scratch_release(struct store_scratch *scratch)
{
    column_codec_release(&scratch->codec);
    arena_release(&scratch->values);
    text_release(&scratch->rows);
}

struct error *store_reader_read_block(const struct store_reader *reader,
                                      const struct store_block *block,
                                      struct store_scratch *scratch, const void **rows_out)
{
    enum table table = schema_find_table(block->name);
    char *rows = text_reserve(&scratch->rows, block->row_count * schema_tables[table].row_bytes);
    arena_release(&scratch->values);
    struct bytes payload;
    if (!block_payload(reader->layout.file, block, &payload) ||
        !columns_decode(&scratch->codec, table, payload, block->row_count, &scratch->values,
                        rows) ||
        !references_hold(reader, table, rows, block->row_count))
        return error_new(ERROR_CORRUPT,
                         "a block of %" PRIu32 " %s at byte %" PRIu64 " is damaged; "
                         "copy the file again, or record again",
                         block->row_count, block->name, block->file_offset);
    if (table == TABLE_SAMPLES && reader->replacement_stacks.count)
        apply_restacks(reader, (struct sample_row *)rows, block->row_count);
    *rows_out = rows;
    return NULL;
}

const char *store_reader_incomplete_reason(const struct store_reader *reader)
{
    return reader->incomplete_reason;
}

struct error *store_reader_verify(const struct store_reader *reader)
{
    CLEANUP(store_scratch_release) struct store_scratch scratch = {0};
    for (enum table table = 0; table < TABLE_COUNT; table++) {
        if (schema_tables[table].kind != TABLE_KIND_EVENTS)
            continue;
        const void *rows = NULL;
        VEC_EACH(block, &reader->tables[table].blocks)
            TRY(store_reader_read_block(reader, block, &scratch, &rows));
    }
    TRY(layout_verify(&reader->layout));
    if (reader->incomplete_reason)
        return error_new(ERROR_CORRUPT, "the result is incomplete: %s", reader->incomplete_reason);
    return NULL;
}

const struct store_layout *store_reader_layout(const struct store_reader *reader)
{
    return &reader->layout;
}
