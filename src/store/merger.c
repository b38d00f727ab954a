#include "store/merger.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"

struct merger {
    struct store_writer *writer;
    struct store_batch *batch;
    struct interner pool;
    struct text row;
    struct arena references;
};

struct error *merger_create(struct os_output *output, struct merger **out)
{
    CLEANUP(merger_cleanup) struct merger *merger = MEMORY_NEW(struct merger);
    merger->batch = store_batch_create();
    TRY(store_writer_create_merged(output, &merger->writer));
    *out = TAKE(merger);
    return NULL;
}

void merger_destroy(struct merger *merger)
{
    if (!merger)
        return;
    store_writer_destroy(merger->writer);
    store_batch_destroy(merger->batch);
    interner_release(&merger->pool);
    text_release(&merger->row);
    arena_release(&merger->references);
    free(merger);
}

/* The value's id in the pool, as text. */
static struct bytes refer_to(struct merger *merger, struct bytes value)
{
    uint32_t known_count = interner_count(&merger->pool);
    uint32_t id = value.size_bytes ? interner_add(&merger->pool, value.data, value.size_bytes) : 0;
    if (id > known_count)
        store_batch_add(merger->batch, TABLE_POOL, &(struct pool_row){value});
    const char *text = id ? arena_printf(&merger->references, "%" PRIu32, id) : "";
    return (struct bytes){(const uint8_t *)text, strlen(text)};
}

static void add_rows(struct merger *merger, enum table table, const char *rows, size_t count)
{
    const struct schema_table *schema = &schema_tables[table];
    char *row = text_reserve(&merger->row, schema->row_bytes);
    for (size_t i = 0; i < count; i++) {
        memcpy(row, rows + i * schema->row_bytes, schema->row_bytes);
        if (schema->kind == TABLE_KIND_KEYED && !schema_get_number(&schema->columns[0], row))
            continue;
        for (size_t at = 0; schema_is_dictionary(table) && at < schema->column_count; at++) {
            const struct schema_column *column = &schema->columns[at];
            if (schema_is_bytes(column))
                schema_set_bytes(column, row, refer_to(merger, schema_get_bytes(column, row)));
        }
        store_batch_add(merger->batch, table, row);
    }
}

/* Events, and the tables of later releases, go over as they are, with any damage that they have. */
static struct error *copy_blocks(struct merger *merger, const struct store_layout *layout)
{
    VEC_EACH(block, &layout->blocks) {
        enum table table = block->table;
        if (table == TABLE_NONE ? block->name[0] != '!' : !schema_is_dictionary(table))
            TRY(store_writer_copy(merger->writer, layout->file, block));
    }
    return NULL;
}

struct error *merger_add(struct merger *merger, const struct member *member,
                         const struct store_batch *more)
{
    const struct store_reader *reader = member->reader;
    TRY(copy_blocks(merger, store_reader_layout(reader)));
    store_batch_clear(merger->batch);
    store_batch_add(merger->batch, TABLE_PARTS,
                    &(struct part_row){member->name, store_reader_incomplete_reason(reader)});
    for (enum table table = 0; table < TABLE_COUNT; table++) {
        if (schema_is_dictionary(table))
            add_rows(merger, table,
                     (const char *)store_reader_rows(reader, table) +
                         schema_tables[table].row_bytes,
                     store_reader_count(reader, table));
        size_t count = 0;
        const char *rows = more ? store_batch_rows(more, table, &count) : NULL;
        add_rows(merger, table, rows, count);
    }
    arena_release(&merger->references);
    return store_writer_commit(merger->writer, merger->batch);
}

struct error *merger_finish(struct merger *merger)
{
    return store_writer_finish(merger->writer);
}
