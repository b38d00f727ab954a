/* read_ahead.h: reads event blocks, and meanwhile decodes the next on another core. */
#pragma once

#include "store/reader.h"

/* A zeroed one is ready. */
struct read_ahead {
    struct store_scratch scratch;
    struct block_job *job;
};

/* As store_reader_read_block(). `next` is the block of that reader which will be wanted after this
 * one, or NULL. Ask for the same columns each time that there is one. */
struct error *read_ahead_read(struct read_ahead *ahead, const struct store_reader *reader,
                              const struct store_block *block, const struct store_block *next,
                              column_set columns, const void **rows_out);
void read_ahead_release(struct read_ahead *ahead);
