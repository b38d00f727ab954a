/* held_blocks.h: blocks that are encoded, and kept in memory instead of a file.
 * A zeroed one is empty. Threads: no locking. */
#pragma once

#include "store/columns.h"
#include "store/writer.h"

struct held_blocks {
    struct text bytes; /* Headers and payloads, as in a file. */
    VEC(struct store_block) list;
};

void held_blocks_release(struct held_blocks *blocks);

/* Encodes the batch's rows of one table. */
void held_blocks_add(struct held_blocks *blocks, struct column_codec *codec,
                     const struct store_batch *batch, enum table table);
/* Adds one of them to the writer's next commit. */
struct error *held_blocks_write(const struct held_blocks *blocks, const struct store_block *block,
                                struct store_writer *writer);
/* For a table without texts or blobs. It checks no id. */
struct error *held_blocks_decode(const struct held_blocks *blocks, const struct store_block *block,
                                 struct column_reader *reader, void *rows_out);
