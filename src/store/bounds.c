#include "store/bounds.h"

#include <inttypes.h>

#include "base/memory.h"
#include "base/units.h"
#include "store/reader.h"

enum {
    ROWS_PER_FILE_BYTE_LIMIT = 256,
    GROWTH_LIMIT = 1024,
    CHAIN_LIMIT = 4096,
};

/* What any file may unpack to, besides GROWTH_LIMIT times its size. */
#define ALLOWANCE_BYTES (128 * MIB)

struct error *bounds_check_sizes(const struct store_layout *layout)
{
    uint64_t file_bytes = layout->file.size_bytes, loaded_bytes = layout->text_bytes,
             row_counts[TABLE_COUNT] = {0};
    VEC_EACH(block, &layout->blocks) {
        enum table table = block->table;
        if (table == TABLE_NONE || schema_tables[table].kind == TABLE_KIND_EVENTS)
            continue;
        row_counts[table] += block->row_count;
        if (row_counts[table] / ROWS_PER_FILE_BYTE_LIMIT > file_bytes)
            return error_new(ERROR_CORRUPT,
                             "the table '%s' claims over %d rows for each byte of the file, which "
                             "no recording has; record again",
                             block->name, ROWS_PER_FILE_BYTE_LIMIT);
        loaded_bytes += (uint64_t)block->row_count * schema_tables[table].row_bytes;
    }
    if (loaded_bytes > ALLOWANCE_BYTES + GROWTH_LIMIT * file_bytes)
        return error_new(ERROR_CORRUPT,
                         "its tables would unpack to %" PRIu64 " MiB, over %d times the size of "
                         "the file, which no recording does; record again",
                         (uint64_t)(loaded_bytes / MIB), GROWTH_LIMIT);
    return NULL;
}

/* Each row refers to an earlier one, by the column at that offset. */
static struct error *check_chain(const struct store_reader *reader, enum table table,
                                 size_t offset_bytes)
{
    const char *links = (const char *)store_reader_rows(reader, table) + offset_bytes;
    size_t count = store_reader_count(reader, table), row_bytes = schema_tables[table].row_bytes;
    CLEANUP(memory_cleanup) uint16_t *lengths = memory_alloc(count + 1, sizeof *lengths);
    for (size_t id = 1; id <= count; id++) {
        lengths[id] = lengths[*(const uint32_t *)(links + id * row_bytes)] + 1;
        if (lengths[id] > CHAIN_LIMIT)
            return error_new(ERROR_CORRUPT,
                             "the table '%s' has a chain of over %d rows, which no recording has; "
                             "record again",
                             schema_tables[table].name, CHAIN_LIMIT);
    }
    return NULL;
}

struct error *bounds_check_chains(const struct store_reader *reader)
{
    TRY(check_chain(reader, TABLE_LOCATIONS, offsetof(struct location_row, caller)));
    return check_chain(reader, TABLE_SKIDS, offsetof(struct skid_row, next));
}
