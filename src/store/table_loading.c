/* table_loading.c: decodes whole the tables whose rows have ids. */
#include "base/memory.h"
#include "store/bounds.h"
#include "store/reader_state.h"

static struct error *malformed(const char *table_name)
{
    return error_new(ERROR_CORRUPT, "the table '%s' is malformed; record again", table_name);
}

enum {
    LOADING_SHARE_COUNT = 8
};

struct loading {
    struct store_reader *reader;
    enum table table;
    column_set columns;
    char *rows;
    _Atomic bool is_malformed;
};

static void load_block(struct loading *loading, const struct store_block *block,
                       struct column_reader *columns, char *rows_out)
{
    struct store_reader *reader = loading->reader;
    struct bytes payload = {block->payload, block->payload_bytes};
    struct column_request request =
        reader_request_for(reader, loading->table, block, loading->columns);
    page_trail_note(reader->layout.trail, block->file_offset);
    if (!block->payload && !block_payload(reader->layout.file, block, &payload)) {
        reader_note_damage(reader);
        schema_clear_rows(loading->table, rows_out, block->row_count);
    } else if (!column_reader_decode(columns, &request, payload, &reader->values, rows_out)) {
        loading->is_malformed = true;
    }
}

static void load_blocks(struct loading *loading, size_t first, size_t end,
                        struct column_reader *columns)
{
    const struct store_block *blocks = loading->reader->tables[loading->table].blocks.items;
    size_t row_bytes = schema_tables[loading->table].row_bytes;
    char *next = loading->rows + row_bytes;
    for (size_t i = 0; i < end && !loading->is_malformed;
         next += blocks[i++].row_count * row_bytes) {
        if (i >= first)
            load_block(loading, &blocks[i], columns, next);
    }
}

static void load_share(void *context, size_t share, unsigned worker)
{
    (void)worker;
    struct loading *loading = context;
    size_t count = loading->reader->tables[loading->table].blocks.count;
    CLEANUP(column_reader_release) struct column_reader columns = {0};
    load_blocks(loading, count * share / LOADING_SHARE_COUNT,
                count * (share + 1) / LOADING_SHARE_COUNT, &columns);
}

static bool has_bytes(const struct schema_table *schema)
{
    for (size_t i = 0; i < schema->column_count; i++) {
        if (schema_is_bytes(&schema->columns[i]))
            return true;
    }
    return false;
}

/* The rows in the order written, after an empty one. NULL if they are malformed. */
static char *read_rows(struct store_reader *reader, enum table table, column_set wanted,
                       struct column_reader *columns)
{
    const struct schema_table *schema = &schema_tables[table];
    size_t count = reader->tables[table].written_count;
    CLEANUP(memory_cleanup) char *rows = memory_resize(NULL, count + 1, schema->row_bytes);
    schema_clear_rows(table, rows, 1);
    struct loading loading = {reader, table, wanted, .rows = rows};
    /* Texts go into one arena, so only tables of numbers can be decoded on several threads. */
    if (count > BLOCK_ROW_LIMIT && !has_bytes(schema))
        os_thread_for_each(LOADING_SHARE_COUNT, load_share, &loading);
    else
        load_blocks(&loading, 0, reader->tables[table].blocks.count, columns);
    return loading.is_malformed ? NULL : TAKE(rows);
}

static bool refers_to_lower_ids(enum table table, const void *row, uint64_t id)
{
    const struct schema_table *schema = &schema_tables[table];
    for (size_t i = 1; i < schema->column_count; i++) {
        if (schema->columns[i].target == table && schema_get_number(&schema->columns[i], row) >= id)
            return false;
    }
    return true;
}

/* Puts the rows at the ids in their first column. NULL if they are malformed. */
static char *place_by_key(const struct store_reader *reader, enum table table, const char *written)
{
    const struct schema_table *schema = &schema_tables[table];
    size_t count = (size_t)reader->highest_ids[table] + 1;
    CLEANUP(memory_cleanup) char *rows = memory_resize(NULL, count, schema->row_bytes);
    schema_clear_rows(table, rows, count);
    for (size_t i = 1; i <= reader->tables[table].written_count; i++) {
        const char *row = written + i * schema->row_bytes;
        uint64_t id = schema_get_number(&schema->columns[0], row);
        if (id == 0 || id >= count || !refers_to_lower_ids(table, row, id))
            return NULL;
        memcpy(rows + id * schema->row_bytes, row, schema->row_bytes);
    }
    return TAKE(rows);
}

static bool load_table(struct store_reader *reader, enum table table, struct column_reader *columns)
{
    CLEANUP(memory_cleanup) char *written = read_rows(reader, table, EVERY_COLUMN, columns);
    bool is_keyed = schema_tables[table].kind == TABLE_KIND_KEYED;
    reader->tables[table].rows =
        written && is_keyed ? place_by_key(reader, table, written) : TAKE(written);
    return reader->tables[table].rows != NULL;
}

static bool count_rows(struct store_reader *reader, enum table table)
{
    uint64_t count = 0;
    VEC_EACH(block, &reader->tables[table].blocks) {
        block->first_id = schema_tables[table].kind == TABLE_KIND_LIST ? (uint32_t)count + 1 : 0;
        count += block->row_count;
    }
    reader->highest_ids[table] = reader->tables[table].written_count = (uint32_t)count;
    return count < UINT32_MAX;
}

static bool find_highest_key(struct store_reader *reader, enum table table,
                             struct column_reader *columns)
{
    const struct schema_table *schema = &schema_tables[table];
    const struct schema_column *key = &schema->columns[0];
    if (key->target != table) {
        reader->highest_ids[table] = reader->highest_ids[key->target];
        return true;
    }
    CLEANUP(memory_cleanup)
    char *rows = read_rows(reader, table, COLUMN_AT(key->offset_bytes), columns);
    uint64_t highest = 0;
    for (size_t i = 1; rows && i <= reader->tables[table].written_count; i++)
        highest = MAX(highest, schema_get_number(key, rows + i * schema->row_bytes));
    reader->highest_ids[table] = (uint32_t)highest;
    return rows != NULL;
}

/* Stored sums answer some questions without them. */
static bool are_many_stacks(const struct store_reader *reader, enum table table)
{
    return table == TABLE_STACKS && reader->highest_ids[table] > BLOCK_ROW_LIMIT;
}

struct error *reader_load_tables(struct store_reader *reader)
{
    VEC_EACH(block, &reader->layout.blocks) {
        enum table table = block->table;
        bool is_of_merged = table == TABLE_PARTS || table == TABLE_POOL;
        if (table != TABLE_NONE && is_of_merged == store_reader_is_merged(reader))
            VEC_PUSH(&reader->tables[table].blocks, *block);
    }
    CLEANUP(column_reader_release) struct column_reader columns = {0};
    /* References are checked as they are decoded, so the ids of all tables are found first. */
    for (enum table table = 0; table < TABLE_COUNT; table++) {
        enum table_kind kind = schema_tables[table].kind;
        if ((kind != TABLE_KIND_EVENTS && !count_rows(reader, table)) ||
            (kind == TABLE_KIND_KEYED && !find_highest_key(reader, table, &columns)))
            return malformed(schema_tables[table].name);
    }
    for (enum table table = 0; table < TABLE_COUNT; table++) {
        if (schema_is_dictionary(table) && !are_many_stacks(reader, table) &&
            !load_table(reader, table, &columns))
            return malformed(schema_tables[table].name);
    }
    return bounds_check_chains(reader);
}

void reader_load_late(struct store_reader *reader, enum table table)
{
    os_monitor_lock(reader->late_loading);
    CLEANUP(column_reader_release) struct column_reader columns = {0};
    if (!reader->tables[table].rows && !load_table(reader, table, &columns)) {
        reader->has_met_damage = true;
        reader->incomplete_reason = arena_printf(
            &reader->values, "the table '%s' is malformed, and is left out; record again",
            schema_tables[table].name);
        reader->tables[table].rows =
            memory_alloc((size_t)reader->highest_ids[table] + 1, schema_tables[table].row_bytes);
    }
    os_monitor_unlock(reader->late_loading);
}
