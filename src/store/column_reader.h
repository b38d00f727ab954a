/* column_reader.h: turns a block's payload back into rows, or into some of their columns.
 * Threads: give each its own reader. */
#pragma once

#include "base/arena.h"
#include "base/text.h"
#include "base/vec.h"
#include "store/schema.h"

/* A zeroed one is ready. */
struct column_reader {
    struct ZSTD_DCtx_s *decompressor;
    struct text plain;
    VEC(struct column_source) sources;
};

void column_reader_release(struct column_reader *reader);

/* What is asked of a block, and what it must keep to. */
struct column_request {
    enum table table;
    column_set columns;
    size_t row_count;
    const uint32_t *highest_ids; /* By table. */
    /* The id of the block's first row, which may refer only to rows before it. 0 where rows do not
     * refer to each other in the order written. */
    uint32_t first_id;
};

/* Fills `rows_out`. Text goes into `arena`. Unknown columns are skipped; absent ones, and those
 * not asked for, are zero or empty. False if the payload is malformed. */
bool column_reader_decode(struct column_reader *reader, const struct column_request *request,
                          struct bytes payload, struct arena *arena, void *rows_out);
/* What the texts and blobs of a payload claim to unpack to. */
uint64_t column_reader_text_bytes(struct bytes payload);
