/* block.h: the framing of a result file: its header, and the header of each block. */
#pragma once

#include "base/cursor.h"
#include "base/error.h"
#include "base/text.h"

enum {
    STORE_FORMAT_SINGLE = 1,
    STORE_FORMAT_MERGED = 2,
    STORE_FORMAT_VERSION = STORE_FORMAT_MERGED, /* The highest. */
    FILE_HEADER_BYTES = 16,
    BLOCK_HEADER_BYTES = 64,
    BLOCK_NAME_BYTES = 20,
    BLOCK_ROW_LIMIT = 1 << 16,
    BLOCK_COLUMN_LIMIT_BYTES = 1 << 28, /* Before compression. */
};

/* These two are blocks, but not tables. */
#define BLOCK_COMMIT "!commit"
#define BLOCK_INDEX "!index"

struct store_block {
    char name[BLOCK_NAME_BYTES];
    uint64_t file_offset; /* Of the header. */
    uint32_t payload_bytes, payload_checksum;
    uint32_t row_count;
    uint64_t first_ns, last_ns; /* The range of the TIME columns, inclusive. */
    uint64_t total_weight;

    /* Not stored. */
    uint32_t table;         /* enum table. A layout sets this and the next. */
    const uint8_t *payload; /* Only of a dictionary, and checked. */
    uint32_t first_id;      /* The reader sets it in the blocks of a LIST. */
};

uint32_t block_checksum(struct bytes bytes);

static inline uint64_t block_end(const struct store_block *block)
{
    return block->file_offset + BLOCK_HEADER_BYTES + block->payload_bytes;
}

static inline bool block_is(const struct store_block *block, const char *name)
{
    return strcmp(block->name, name) == 0;
}

void block_write_file_header(uint32_t version, struct text *out);
/* Tells a file that is no result from one that is too new or damaged. */
struct error *block_read_file_header(struct bytes file, uint32_t *version_out);

/* Names the block, sets its size and checksum, and appends its header and payload. */
void block_write(struct store_block *block, const char *name, const struct text *payload,
                 struct text *out);
void block_write_header(const struct store_block *block, struct text *out);
/* False if the header is cut short or damaged. Leaves `file_offset` alone. */
bool block_read_header(struct cursor *in, struct store_block *out);

/* The block's payload in `file`. False if it is cut short or damaged. */
bool block_payload(struct bytes file, const struct store_block *block, struct bytes *out);
