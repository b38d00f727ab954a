#include "store/reader.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/hash.h"
#include "base/id_map.h"
#include "base/memory.h"
#include "base/os_file.h"
#include "base/os_thread.h"
#include "store/bounds.h"

struct store_reader {
    struct os_mapping *mapping;
    struct page_trail trail;
    struct store_layout layout;
    uint32_t version;
    struct {
        VEC(struct store_block) blocks;
        uint32_t written_count;
        char *_Atomic rows;
    } tables[TABLE_COUNT];
    uint32_t highest_ids[TABLE_COUNT];
    struct os_monitor *late_loading;
    struct arena values;
    struct id_map replacement_stacks; /* By restack_key(). */
    const char *_Atomic incomplete_reason;
    _Atomic bool has_met_damage;
};

static struct error *malformed(const char *table_name)
{
    return error_new(ERROR_CORRUPT, "the table '%s' is malformed; record again", table_name);
}

/* So that no query can overlook it, whichever of its parts met the block. */
static void note_damage(const struct store_reader *reader)
{
    struct store_reader *noted = (struct store_reader *)reader;
    noted->has_met_damage = true;
    atomic_compare_exchange_strong(&noted->incomplete_reason, &(const char *){NULL},
                                   "a block is damaged, and its rows cannot be read; 'hotspur "
                                   "verify' tells where it is");
}

static struct column_request request_for(const struct store_reader *reader, enum table table,
                                         const struct store_block *block, column_set columns)
{
    return (struct column_request){table, columns, block->row_count, reader->highest_ids,
                                   block->first_id};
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
    struct column_request request = request_for(reader, loading->table, block, loading->columns);
    page_trail_note(reader->layout.trail, block->file_offset);
    if (!block->payload && !block_payload(reader->layout.file, block, &payload)) {
        note_damage(reader);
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

static struct error *load_tables(struct store_reader *reader)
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

static void load_late(struct store_reader *reader, enum table table)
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

static const char *find_incomplete_reason(struct store_reader *reader, const char *path)
{
    bool finished = store_reader_statistic(reader, STATISTIC_FINISHED);
    if (reader->layout.condition == STORE_DAMAGED)
        return arena_printf(&reader->values,
                            "the file is damaged at byte %" PRIu64 ", and only what was committed "
                            "before that is read; copy it again, or record again",
                            reader->layout.damage_offset);
    if (store_reader_is_merged(reader))
        return reader->layout.condition == STORE_WHOLE
                   ? NULL
                   : "it is cut short, so its last parts may be missing; copy it again";
    if (reader->layout.condition == STORE_UNFINISHED && os_output_is_open(path))
        return "it is still being recorded, and lines and sources come at the end; open it again "
               "later for the rest, or end it with 'hotspur control RESULT stop'";
    if (!finished)
        return "it ends at its last commit, because the recorder was killed or failed, "
               "or the file was cut short; record or copy it again for the rest";
    if (reader->layout.condition == STORE_UNFINISHED)
        return "it has all samples but lacks its end, because the recorder was killed or the file "
               "was cut short; copy it again, or run 'hotspur resolve' on it";
    const char *stated = store_reader_property(reader, PROPERTY_INCOMPLETE);
    return *stated ? stated : NULL;
}

struct error *store_reader_open(const char *path, struct store_reader **out)
{
    CLEANUP(store_reader_cleanup) struct store_reader *reader = MEMORY_NEW(struct store_reader);
    reader->late_loading = os_monitor_create();
    TRY(os_mapping_open(path, &reader->mapping));
    struct bytes file = os_mapping_bytes(reader->mapping);
    TRY_CONTEXT(block_read_file_header(file, &reader->version), "reading %s", path);
    reader->trail.mapping = reader->mapping;
    layout_find(file, &reader->trail, &reader->layout);
    os_mapping_close_descriptor(reader->mapping);
    TRY_CONTEXT(bounds_check_sizes(&reader->layout), "reading %s", path);
    TRY_CONTEXT(load_tables(reader), "reading %s", path);
    index_restacks(reader);
    reader->incomplete_reason = find_incomplete_reason(reader, path);
    *out = TAKE(reader);
    return NULL;
}

bool store_reader_is_merged(const struct store_reader *reader)
{
    return reader->version == STORE_FORMAT_MERGED;
}

struct error *store_reader_open_part(const struct store_reader *merged, size_t first_block,
                                     size_t end_block, const char *problem,
                                     struct store_reader **out)
{
    CLEANUP(store_reader_cleanup) struct store_reader *reader = MEMORY_NEW(struct store_reader);
    reader->late_loading = os_monitor_create();
    reader->layout.file = merged->layout.file;
    reader->layout.trail = merged->layout.trail;
    for (size_t i = first_block; i < end_block; i++)
        VEC_PUSH(&reader->layout.blocks, merged->layout.blocks.items[i]);
    TRY(load_tables(reader));
    index_restacks(reader);
    reader->incomplete_reason = *problem ? problem : NULL;
    *out = TAKE(reader);
    return NULL;
}

static bool move_column(struct store_reader *reader, enum table table,
                        const struct schema_column *column,
                        bool (*move)(void *context, struct bytes *value), void *context)
{
    for (size_t id = 1; id <= reader->highest_ids[table]; id++) {
        char *row = reader->tables[table].rows + id * schema_tables[table].row_bytes;
        struct bytes value = schema_get_bytes(column, row);
        if (value.size_bytes && !move(context, &value))
            return false;
        if (!value.size_bytes)
            value.data = (const uint8_t *)"";
        schema_set_bytes(column, row, value);
    }
    return true;
}

bool store_reader_move_values(struct store_reader *reader,
                              bool (*move)(void *context, struct bytes *value), void *context)
{
    for (enum table table = 0; table < TABLE_COUNT; table++) {
        const struct schema_table *schema = &schema_tables[table];
        for (size_t i = 0; schema_is_dictionary(table) && i < schema->column_count; i++) {
            if (schema_is_bytes(&schema->columns[i]) &&
                !move_column(reader, table, &schema->columns[i], move, context))
                return false;
        }
    }
    struct arena values = reader->values;
    reader->values = (struct arena){0};
    if (reader->incomplete_reason)
        reader->incomplete_reason = arena_copy_string(&reader->values, reader->incomplete_reason);
    arena_release(&values);
    return true;
}

void store_reader_close(struct store_reader *reader)
{
    if (!reader)
        return;
    for (enum table table = 0; table < TABLE_COUNT; table++) {
        vec_release(&reader->tables[table].blocks);
        free(reader->tables[table].rows);
    }
    os_monitor_destroy(reader->late_loading);
    arena_release(&reader->values);
    id_map_release(&reader->replacement_stacks);
    layout_release(&reader->layout);
    os_mapping_close(reader->mapping);
    free(reader);
}

const void *store_reader_rows(const struct store_reader *reader, enum table table)
{
    if (!reader->tables[table].rows && schema_tables[table].kind != TABLE_KIND_EVENTS)
        load_late((struct store_reader *)reader, table);
    return reader->tables[table].rows;
}

uint32_t store_reader_count(const struct store_reader *reader, enum table table)
{
    return reader->highest_ids[table];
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
    column_reader_release(&scratch->reader);
    arena_release(&scratch->values);
    text_release(&scratch->rows);
}

static struct error *damaged(const struct store_reader *reader, const struct store_block *block)
{
    note_damage(reader);
    return error_new(ERROR_CORRUPT,
                     "a block of %" PRIu32 " %s at byte %" PRIu64 " is damaged; "
                     "copy the file again, or record again",
                     block->row_count, block->name, block->file_offset);
}

struct error *store_reader_read_block(const struct store_reader *reader,
                                      const struct store_block *block,
                                      struct store_scratch *scratch, const void **rows_out)
{
    enum table table = block->table;
    char *rows = text_reserve(&scratch->rows, block->row_count * schema_tables[table].row_bytes);
    arena_release(&scratch->values);
    bool restacks = table == TABLE_SAMPLES && reader->replacement_stacks.count;
    struct column_request request = request_for(reader, table, block, scratch->columns);
    if (restacks)
        request.columns =
            column_set_join(request.columns, COLUMN_OF(sample, time_ns) | COLUMN_OF(sample, stack));
    struct bytes payload;
    page_trail_note(reader->layout.trail, block->file_offset);
    if (!block_payload(reader->layout.file, block, &payload) ||
        !column_reader_decode(&scratch->reader, &request, payload, &scratch->values, rows))
        return damaged(reader, block);
    if (restacks)
        apply_restacks(reader, (struct sample_row *)rows, block->row_count);
    *rows_out = rows;
    return NULL;
}

void store_reader_look_for_damage(const struct store_reader *reader)
{
    CLEANUP(error_cleanup) struct error *damage = layout_verify(&reader->layout);
    if (damage)
        note_damage(reader);
}

bool store_reader_has_met_damage(const struct store_reader *reader)
{
    return reader->has_met_damage;
}

const char *store_reader_incomplete_reason(const struct store_reader *reader)
{
    return reader->incomplete_reason;
}

const struct store_layout *store_reader_layout(const struct store_reader *reader)
{
    return &reader->layout;
}
