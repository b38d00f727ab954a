#include "query/dataset/table.h"

#define AS_DATA_TABLE_ADDRESS(name) &name##_table,
const struct data_table *const data_tables[] = {DATA_TABLES(AS_DATA_TABLE_ADDRESS) NULL};

const struct data_table *data_table_find(const char *name)
{
    const struct data_table *const *table = data_tables;
    while (*table && strcmp((*table)->name, name) != 0)
        table++;
    return *table;
}

size_t data_table_column(const struct data_table *table, const char *name)
{
    for (size_t i = 0; i < table->column_count; i++) {
        if (strcmp(table->columns[i].name, name) == 0)
            return i;
    }
    return SIZE_MAX;
}

size_t data_table_chunk_count(const struct dataset *data, const struct data_table *table)
{
    const struct data_source *source = &table->source;
    if (source->count)
        return 1;
    return profile_block_count(data->profile, source->stored) +
           (source->also_reads_tasks ? profile_block_count(data->profile, TABLE_TASKS) : 0);
}

void data_table_load(struct dataset *data, const struct data_table *table, size_t number,
                     struct data_chunk *out)
{
    const struct data_source *source = &table->source;
    text_set_length(&out->records, 0);
    arena_release(&out->texts);
    out->text_bytes = 0;
    if (source->count) {
        for (uint32_t id = 1, count = source->count(data); id <= count; id++)
            text_append(&out->records, &id, sizeof id);
        return;
    }
    size_t own_count = profile_block_count(data->profile, source->stored);
    const struct profile_scan *scan =
        number < own_count ? dataset_read_block(data, source->stored, number)
                           : dataset_read_block(data, TABLE_TASKS, number - own_count);
    for (size_t row = 0; scan && row < scan->row_count; row++)
        source->take(data, scan, number, row, out);
}

struct cell data_table_cell(struct dataset *data, const struct data_table *table,
                            const void *record, size_t column)
{
    arena_release(&data->cell_texts);
    return table->columns[column].cell(data, record);
}

void data_chunk_release(struct data_chunk *chunk)
{
    text_release(&chunk->records);
    arena_release(&chunk->texts);
}
