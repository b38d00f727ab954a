#include "store/held_blocks.h"

void held_blocks_release(struct held_blocks *blocks)
{
    text_release(&blocks->bytes);
    vec_release(&blocks->list);
}

static struct bytes as_file(const struct held_blocks *blocks)
{
    return (struct bytes){(const uint8_t *)blocks->bytes.data, blocks->bytes.length};
}

void held_blocks_add(struct held_blocks *blocks, struct column_codec *codec,
                     const struct store_batch *batch, enum table table)
{
    const struct schema_table *schema = &schema_tables[table];
    CLEANUP(text_release) struct text payload = {0};
    size_t left = 0;
    const char *rows = store_batch_rows(batch, table, &left);
    while (left > 0) {
        struct store_block block = {.file_offset = blocks->bytes.length,
                                    .row_count = columns_rows_for_block(table, rows, left)};
        text_set_length(&payload, 0);
        columns_encode(codec, table, rows, &block, &payload);
        block_write(&block, schema->name, &payload, &blocks->bytes);
        VEC_PUSH(&blocks->list, block);
        rows += block.row_count * schema->row_bytes;
        left -= block.row_count;
    }
}

struct error *held_blocks_write(const struct held_blocks *blocks, const struct store_block *block,
                                struct store_writer *writer)
{
    return store_writer_copy(writer, as_file(blocks), block);
}

struct error *held_blocks_decode(const struct held_blocks *blocks, const struct store_block *block,
                                 struct column_reader *reader, void *rows_out)
{
    uint32_t highest_ids[TABLE_COUNT];
    memset(highest_ids, UINT8_MAX, sizeof highest_ids);
    struct column_request request = {.table = schema_find_table(block->name),
                                     .row_count = block->row_count,
                                     .highest_ids = highest_ids};
    struct bytes payload;
    if (!block_payload(as_file(blocks), block, &payload) ||
        !column_reader_decode(reader, &request, payload, NULL, rows_out))
        return error_new(ERROR_CORRUPT, "a block of %s changed in memory; record again",
                         block->name);
    return NULL;
}
