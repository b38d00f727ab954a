/* columns.h: turns rows into a block's payload of compressed columns.
 * Threads: give each its own codec. */
#pragma once

#include "base/vec.h"
#include "store/block.h"
#include "store/column_packer.h"
#include "store/schema.h"

enum column_encoding {
    ENCODING_NUMBERS = 0,     /* LEB128. */
    ENCODING_DIFFERENCES = 1, /* From the row before, in zigzag LEB128. */
    ENCODING_BYTES = 2,       /* For each row a LEB128 length, the bytes, and a NUL. */
    ENCODING_CONSTANT = 3,    /* One LEB128 for all rows. */
    /* In LEB128 as recent_values.h says. The recent values of a TIME with a DURATION are the ends.
     */
    ENCODING_NEAREST = 4,
};

enum {
    /* Event blocks are small enough for their rows to stay in the cache, and for a query to skip.
     */
    EVENT_BLOCK_ROWS = 1 << 14,
    BLOCK_VALUES_BYTES = 4 << 20,
};

/* A zeroed codec is ready. */
struct column_codec {
    struct column_packer packer;
    VEC(struct column_draft) drafts;
    VEC(struct packing_habit) habits[TABLE_COUNT]; /* By column. */
};

void column_codec_release(struct column_codec *codec);

/* How many of the rows go into the next block. */
size_t columns_rows_for_block(enum table table, const char *rows, size_t count);
/* Appends the payload for block->row_count rows, and sets the block's time range and total. */
void columns_encode(struct column_codec *codec, enum table table, const void *rows,
                    struct store_block *block, struct text *payload_out);
