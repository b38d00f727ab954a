#include "store/reader.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/hash.h"
#include "base/memory.h"
#include "store/bounds.h"
#include "store/reader_state.h"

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
    TRY_CONTEXT(reader_load_tables(reader), "reading %s", path);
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
    TRY(reader_load_tables(reader));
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
        reader_load_late((struct store_reader *)reader, table);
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
    reader_note_damage(reader);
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
    struct column_request request = reader_request_for(reader, table, block, scratch->columns);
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
        reader_note_damage(reader);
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
