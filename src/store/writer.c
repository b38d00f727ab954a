#include "store/writer.h"

#include <stdlib.h>

#include "base/memory.h"
#include "store/columns.h"
#include "store/layout.h"
#include "store/task_order.h"
#include "store/task_outline.h"

struct store_writer {
    struct os_output *output;
    uint64_t written_bytes, row_counts[TABLE_NONE + 1];
    struct text pending, payload, index;
    struct column_codec codec;
    struct task_order order;
    struct task_outline outline;
};

static void add_to_index(struct store_writer *writer, const struct store_block *block)
{
    block_write_header(block, &writer->index);
    writer->row_counts[schema_find_table(block->name)] += block->row_count;
}

static struct error *flush(struct store_writer *writer)
{
    TRY(os_output_write(writer->output, writer->pending.data, writer->pending.length));
    writer->written_bytes += writer->pending.length;
    text_set_length(&writer->pending, 0);
    return NULL;
}

static struct error *create(struct os_output *output, uint32_t version, struct store_writer **out)
{
    CLEANUP(store_writer_cleanup) struct store_writer *writer = MEMORY_NEW(struct store_writer);
    writer->output = output;
    block_write_file_header(version, &writer->pending);
    TRY(flush(writer));
    *out = TAKE(writer);
    return NULL;
}

struct error *store_writer_create(struct os_output *output, struct store_writer **out)
{
    return create(output, STORE_FORMAT_SINGLE, out);
}

struct error *store_writer_create_merged(struct os_output *output, struct store_writer **out)
{
    return create(output, STORE_FORMAT_MERGED, out);
}

struct error *store_writer_extend(struct os_output *output, const struct store_reader *result,
                                  struct store_writer **out)
{
    const struct store_layout *layout = store_reader_layout(result);
    TRY(os_output_write(output, layout->file.data, layout->committed_bytes));
    struct store_writer *writer = MEMORY_NEW(struct store_writer);
    writer->output = output;
    writer->written_bytes = layout->committed_bytes;
    VEC_EACH(block, &layout->blocks)
        add_to_index(writer, block);
    writer->outline.block_count = store_reader_count(result, TABLE_TASK_BLOCKS);
    *out = writer;
    return NULL;
}

void store_writer_destroy(struct store_writer *writer)
{
    if (!writer)
        return;
    text_release(&writer->pending);
    text_release(&writer->payload);
    text_release(&writer->index);
    column_codec_release(&writer->codec);
    task_order_release(&writer->order);
    task_outline_release(&writer->outline);
    free(writer);
}

static void add_block(struct store_writer *writer, const char *name, struct store_block block,
                      const struct text *payload)
{
    block.file_offset = writer->written_bytes + writer->pending.length;
    block_write(&block, name, payload, &writer->pending);
    add_to_index(writer, &block);
}

static const char *rows_to_write(struct store_writer *writer, const struct store_batch *batch,
                                 enum table table, size_t *count_out)
{
    const void *rows = store_batch_rows(batch, table, count_out);
    if (table == TABLE_TASKS) {
        task_outline_start_commit(&writer->outline, rows, *count_out, EVENT_BLOCK_ROWS);
    } else if (table == TABLE_TASK_BLOCKS) {
        rows = writer->outline.blocks.items;
        *count_out = writer->outline.blocks.count;
    } else if (table == TABLE_TASK_RUNS) {
        rows = writer->outline.runs.items;
        *count_out = writer->outline.runs.count;
    }
    return rows;
}

static void add_rows(struct store_writer *writer, enum table table, const void *rows,
                     struct store_block block)
{
    if (table == TABLE_TASKS) {
        rows = task_order_by_thread(&writer->order, rows, block.row_count);
        task_outline_add_block(&writer->outline, rows, block.row_count);
    }
    text_set_length(&writer->payload, 0);
    columns_encode(&writer->codec, table, rows, &block, &writer->payload);
    add_block(writer, schema_tables[table].name, block, &writer->payload);
}

static void add_commit(struct store_writer *writer, const struct store_batch *batch)
{
    for (enum table table = 0; table < TABLE_COUNT; table++) {
        const struct schema_table *schema = &schema_tables[table];
        size_t left = 0;
        const char *rows = rows_to_write(writer, batch, table, &left);
        while (left > 0) {
            struct store_block block = {.row_count = columns_rows_for_block(table, rows, left)};
            add_rows(writer, table, rows, block);
            rows += block.row_count * schema->row_bytes;
            left -= block.row_count;
        }
    }
    add_block(writer, BLOCK_COMMIT, (struct store_block){0}, &(struct text){0});
}

struct error *store_writer_commit(struct store_writer *writer, const struct store_batch *batch)
{
    add_commit(writer, batch);
    return flush(writer);
}

struct error *store_writer_commit_within(struct store_writer *writer,
                                         const struct store_batch *batch, uint64_t limit_bytes,
                                         bool *has_fitted_out)
{
    size_t index_bytes = writer->index.length;
    add_commit(writer, batch);
    *has_fitted_out = store_writer_final_size_bytes(writer) <= limit_bytes;
    if (*has_fitted_out)
        return flush(writer);
    text_set_length(&writer->pending, 0);
    text_set_length(&writer->index, index_bytes);
    return NULL;
}

struct error *store_writer_copy(struct store_writer *writer, struct bytes file,
                                const struct store_block *block)
{
    block_write_header(block, &writer->pending);
    text_append(&writer->pending, file.data + block->file_offset + BLOCK_HEADER_BYTES,
                block->payload_bytes);
    add_to_index(writer, block);
    return writer->pending.length > BLOCK_VALUES_BYTES ? flush(writer) : NULL;
}

struct error *store_writer_finish(struct store_writer *writer)
{
    text_set_length(&writer->payload, 0);
    layout_write_index(&writer->index, writer->written_bytes, &writer->payload);
    add_block(writer, BLOCK_INDEX, (struct store_block){0}, &writer->payload);
    return flush(writer);
}

uint64_t store_writer_row_count(const struct store_writer *writer, enum table table)
{
    return writer->row_counts[table];
}

uint64_t store_writer_final_size_bytes(const struct store_writer *writer)
{
    /* The index holds every header, and over half of each is padding or repeats. */
    return writer->written_bytes + writer->pending.length + writer->index.length / 2 +
           2 * (uint64_t)BLOCK_HEADER_BYTES;
}
