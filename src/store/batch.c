#include "store/batch.h"

#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "base/memory.h"
#include "base/vec.h"

struct store_batch {
    struct {
        char *rows;
        size_t count, capacity;
        bool has_bytes;
    } tables[TABLE_COUNT];
    struct arena values;
    size_t size_bytes;
};

struct store_batch *store_batch_create(void)
{
    struct store_batch *batch = MEMORY_NEW(struct store_batch);
    for (enum table table = 0; table < TABLE_COUNT; table++) {
        for (size_t i = 0; i < schema_tables[table].column_count; i++)
            batch->tables[table].has_bytes |= schema_is_bytes(&schema_tables[table].columns[i]);
    }
    return batch;
}

void store_batch_destroy(struct store_batch *batch)
{
    if (!batch)
        return;
    for (enum table table = 0; table < TABLE_COUNT; table++)
        free(batch->tables[table].rows);
    arena_release(&batch->values);
    free(batch);
}

static void own_values(struct store_batch *batch, const struct schema_table *schema, void *row)
{
    for (size_t i = 0; i < schema->column_count; i++) {
        const struct schema_column *column = &schema->columns[i];
        if (!schema_is_bytes(column))
            continue;
        struct bytes value = schema_get_bytes(column, row);
        value.size_bytes = MIN(value.size_bytes, (size_t)STORE_VALUE_LIMIT_BYTES);
        value.data = arena_copy(&batch->values, value.data, value.size_bytes);
        schema_set_bytes(column, row, value);
        batch->size_bytes += value.size_bytes;
    }
}

void *store_batch_append(struct store_batch *batch, enum table table, size_t count)
{
    size_t row_bytes = schema_tables[table].row_bytes;
    __auto_type held = &batch->tables[table];
    if (held->count + count > held->capacity)
        held->rows = vec_grow(held->rows, &held->capacity, held->count + count, row_bytes);
    batch->size_bytes += count * row_bytes;
    held->count += count;
    return held->rows + (held->count - count) * row_bytes;
}

void store_batch_add(struct store_batch *batch, enum table table, const void *row)
{
    const struct schema_table *schema = &schema_tables[table];
    void *copy = memcpy(store_batch_append(batch, table, 1), row, schema->row_bytes);
    if (batch->tables[table].has_bytes)
        own_values(batch, schema, copy);
}

void store_batch_set_property(struct store_batch *batch, enum property property, const char *value)
{
    store_batch_add(batch, TABLE_PROPERTIES,
                    &(struct property_row){schema_property_names[property], value});
}

void store_batch_set_statistic(struct store_batch *batch, enum statistic statistic, uint64_t value)
{
    store_batch_add(batch, TABLE_STATISTICS,
                    &(struct statistic_row){schema_statistic_names[statistic], value});
}

const void *store_batch_rows(const struct store_batch *batch, enum table table, size_t *count_out)
{
    *count_out = batch->tables[table].count;
    return batch->tables[table].rows;
}

size_t store_batch_size_bytes(const struct store_batch *batch)
{
    return batch->size_bytes;
}

void store_batch_drop(struct store_batch *batch, enum table table)
{
    batch->size_bytes -= batch->tables[table].count * schema_tables[table].row_bytes;
    batch->tables[table].count = 0;
}

void store_batch_swap(struct store_batch *a, struct store_batch *b)
{
    struct store_batch held = *a;
    *a = *b;
    *b = held;
}

void store_batch_clear(struct store_batch *batch)
{
    for (enum table table = 0; table < TABLE_COUNT; table++)
        batch->tables[table].count = 0;
    arena_release(&batch->values);
    batch->size_bytes = 0;
}
