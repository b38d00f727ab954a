#include "store/schema.h"

#include <string.h>

#include "base/cleanup.h"
#include "store/block.h"

#define AS_COLUMN(row, type, name, target) \
    {#name, COLUMN_TYPE_##type, TABLE_##target, offsetof(struct row##_row, name)},
#define AS_COLUMN_ARRAY(id, row, name, kind)                                  \
    _Static_assert(sizeof(name) <= BLOCK_NAME_BYTES, "the name is too long"); \
    static const struct schema_column row##_columns[] = {id##_COLUMNS(AS_COLUMN, row)};
STORE_TABLES(AS_COLUMN_ARRAY)

#define AS_TABLE(id, row, name, kind) \
    {name, TABLE_KIND_##kind, sizeof(struct row##_row), row##_columns, COUNT_OF(row##_columns)},
const struct schema_table schema_tables[TABLE_COUNT] = {STORE_TABLES(AS_TABLE)};

#define AS_NAME(id, name) name,
const char *const schema_property_names[PROPERTY_COUNT] = {STORE_PROPERTIES(AS_NAME)};
const char *const schema_statistic_names[STATISTIC_COUNT] = {STORE_STATISTICS(AS_NAME)};

enum table schema_find_table(const char *name)
{
    enum table table = 0;
    while (table < TABLE_COUNT &&
           (*schema_tables[table].name != *name || strcmp(schema_tables[table].name, name) != 0))
        table++;
    return table;
}

struct bytes schema_get_bytes(const struct schema_column *column, const void *row)
{
    const void *field = (const char *)row + column->offset_bytes;
    if (column->type == COLUMN_TYPE_BLOB)
        return *(const struct bytes *)field;
    const char *text = *(const char *const *)field;
    return (struct bytes){(const uint8_t *)text, text ? strlen(text) : 0};
}

void schema_set_bytes(const struct schema_column *column, void *row, struct bytes value)
{
    void *field = (char *)row + column->offset_bytes;
    if (column->type == COLUMN_TYPE_BLOB)
        *(struct bytes *)field = value;
    else
        *(const char **)field = (const char *)value.data;
}

void schema_clear_rows(enum table table, void *rows, size_t row_count)
{
    const struct schema_table *schema = &schema_tables[table];
    memset(rows, 0, row_count * schema->row_bytes);
    for (size_t i = 0; i < schema->column_count; i++) {
        for (size_t row = 0; schema->columns[i].type == COLUMN_TYPE_TEXT && row < row_count; row++)
            schema_set_bytes(&schema->columns[i], (char *)rows + row * schema->row_bytes,
                             (struct bytes){(const uint8_t *)"", 0});
    }
}

void schema_shift_ids(enum table table, column_set columns, const uint32_t bases[TABLE_COUNT],
                      void *rows, size_t row_count)
{
    const struct schema_table *schema = &schema_tables[table];
    for (size_t i = 0; i < schema->column_count; i++) {
        const struct schema_column *column = &schema->columns[i];
        if (column->type != COLUMN_TYPE_REF || bases[column->target] == 0 ||
            !column_set_has(columns, column))
            continue;
        for (size_t row = 0; row < row_count; row++) {
            uint32_t *id =
                (uint32_t *)((char *)rows + row * schema->row_bytes + column->offset_bytes);
            *id += *id ? bases[column->target] : 0;
        }
    }
}
