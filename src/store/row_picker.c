#include "store/row_picker.h"

#include <stdlib.h>

#include "base/memory.h"

void row_picker_release(struct row_picker *picker)
{
    for (enum table table = 0; table < TABLE_COUNT; table++)
        free(picker->new_ids[table]);
    vec_release(&picker->ancestors);
}

bool row_picker_thins(enum table table)
{
    static const bool is_thinned[TABLE_COUNT] = {
        [TABLE_STRINGS] = true,      [TABLE_PROCESSES] = true,     [TABLE_THREADS] = true,
        [TABLE_FIBERS] = true,       [TABLE_ADDRESSES] = true,     [TABLE_STACKS] = true,
        [TABLE_TASK_TYPES] = true,   [TABLE_TASK_STACKS] = true,   [TABLE_DATA_PLACES] = true,
        [TABLE_WAIT_OBJECTS] = true, [TABLE_DATA_ACCESSES] = true,
    };
    return is_thinned[table];
}

uint32_t row_picker_find(const struct row_picker *picker, enum table table, uint64_t id)
{
    if (id > store_reader_count(picker->source, table))
        return 0;
    if (!row_picker_thins(table))
        return (uint32_t)id;
    return picker->new_ids[table] ? picker->new_ids[table][id] : 0;
}

static void cut_life(uint64_t from_ns, uint64_t *start_ns, uint64_t *end_ns)
{
    *start_ns = MAX(*start_ns, from_ns);
    *end_ns = *end_ns ? MAX(*end_ns, from_ns) : 0;
}

/* References lead to earlier tables, or to rows that are copied by now, so this ends soon. */
void row_picker_add(struct row_picker *picker, enum table table, const void *row)
{
    const struct schema_table *schema = &schema_tables[table];
    union any_row copy;
    memcpy(&copy, row, schema->row_bytes);
    for (size_t i = 0; i < schema->column_count; i++) {
        const struct schema_column *column = &schema->columns[i];
        uint32_t *id = (uint32_t *)((char *)&copy + column->offset_bytes);
        if (column->type == COLUMN_TYPE_REF && *id)
            *id = row_picker_pick(picker, column->target, *id);
    }
    if (table == TABLE_PROCESSES)
        cut_life(picker->from_ns, &copy.process.start_ns, &copy.process.end_ns);
    if (table == TABLE_THREADS)
        cut_life(picker->from_ns, &copy.thread.start_ns, &copy.thread.end_ns);
    store_batch_add(picker->batch, table, &copy);
}

static uint32_t parent_of(enum table table, const void *row)
{
    const struct schema_table *schema = &schema_tables[table];
    for (size_t i = schema->kind == TABLE_KIND_KEYED; i < schema->column_count; i++) {
        if (schema->columns[i].type == COLUMN_TYPE_REF && schema->columns[i].target == table)
            return (uint32_t)schema_get_number(&schema->columns[i], row);
    }
    return 0;
}

static void copy_with_ancestors(struct row_picker *picker, enum table table, uint32_t id)
{
    const char *rows = store_reader_rows(picker->source, table);
    size_t row_bytes = schema_tables[table].row_bytes, outer_count = picker->ancestors.count;
    for (; id && !picker->new_ids[table][id]; id = parent_of(table, rows + id * row_bytes))
        VEC_PUSH(&picker->ancestors, id);
    while (picker->ancestors.count > outer_count) {
        id = picker->ancestors.items[--picker->ancestors.count];
        picker->new_ids[table][id] = ++picker->counts[table];
        union any_row row;
        memcpy(&row, rows + id * row_bytes, row_bytes);
        if (schema_tables[table].kind == TABLE_KIND_KEYED) /* It may never have been written. */
            memcpy(&row, &id, sizeof id);
        row_picker_add(picker, table, &row);
    }
}

uint32_t row_picker_pick(struct row_picker *picker, enum table table, uint32_t id)
{
    if (!row_picker_thins(table))
        return id;
    if (!picker->new_ids[table])
        picker->new_ids[table] =
            memory_alloc((size_t)store_reader_count(picker->source, table) + 1, sizeof(uint32_t));
    if (!picker->new_ids[table][id])
        copy_with_ancestors(picker, table, id);
    return picker->new_ids[table][id];
}
