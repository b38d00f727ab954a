/* columns.h: turns rows into a block's payload of compressed columns, and back.
 * Threads: give each its own codec. */
#pragma once

#include "base/arena.h"
#include "store/block.h"
#include "store/schema.h"

/* A zeroed codec is ready. */
struct column_codec {
    struct ZSTD_CCtx_s *compressor;
    struct ZSTD_DCtx_s *decompressor;
    struct text plain, packed;
};

void column_codec_release(struct column_codec *codec);

/* Appends the payload for block->row_count rows, and sets the block's time range and total. */
void columns_encode(struct column_codec *codec, enum table table, const void *rows,
                    struct store_block *block, struct text *payload_out);

/* Fills `rows_out`. Text goes into `arena`. Unknown columns are skipped, and absent ones are zero
 * or empty. False if the payload is malformed. */
bool columns_decode(struct column_codec *codec, enum table table, struct bytes payload,
                    size_t row_count, struct arena *arena, void *rows_out);
