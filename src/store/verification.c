#include "store/verification.h"

#include "base/long_work.h"

static struct error *read_table(const struct store_reader *reader, enum table table,
                                struct store_scratch *scratch)
{
    size_t count = 0;
    const struct store_block *blocks = store_reader_blocks(reader, table, &count);
    for (size_t i = 0; i < count; i++) {
        long_work_tell("checking", schema_tables[table].name, i, count);
        const void *rows = NULL;
        TRY(store_reader_read_block(reader, &blocks[i], scratch, &rows));
    }
    return NULL;
}

struct error *store_reader_verify(const struct store_reader *reader)
{
    CLEANUP(store_scratch_release) struct store_scratch scratch = {0};
    for (enum table table = 0; table < TABLE_COUNT; table++) {
        if (!schema_is_dictionary(table) || table == TABLE_STACKS) /* Those may not be loaded. */
            TRY(read_table(reader, table, &scratch));
    }
    TRY(layout_verify(store_reader_layout(reader)));
    const char *reason = store_reader_incomplete_reason(reader);
    return reason ? error_new(ERROR_CORRUPT, "the result is incomplete: %s", reason) : NULL;
}
