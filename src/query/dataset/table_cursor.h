/* table_cursor.h: reads a dataset's table: all of it, or the rows with some id. Rows come in the
 * order in which they were stored. Any number of cursors may be open on one table. */
#pragma once

#include "query/dataset/row_index.h"

struct table_cursor {
    struct dataset *data;
    const struct data_table *table;
    const void *record; /* The current row, until the cursor moves. */
    uint64_t row_id;    /* The same for a row, however it was found. */

    bool is_seeking;
    size_t column;
    uint64_t key;
    size_t position; /* Of the next record, or of the next key in `held`. */

    struct data_chunk chunk;
    size_t next_chunk, chunk_count;

    struct row_index *index; /* NULL while it scans. */
    struct sorted_chunk *held;
    uint32_t link;
};

/* Before the first row. Release it before the dataset. */
struct table_cursor table_cursor_for(struct dataset *data, const struct data_table *table);
void table_cursor_release(struct table_cursor *cursor);

void table_cursor_rewind(struct table_cursor *cursor);
/* Goes before the first row that has `key` in that column, and leaves out the others. */
void table_cursor_seek(struct table_cursor *cursor, size_t column, uint64_t key);
/* Moves to the next row, and gives its record. NULL at the end. */
const void *table_cursor_next(struct table_cursor *cursor);

static inline struct cell table_cursor_cell(const struct table_cursor *cursor, size_t column)
{
    return data_table_cell(cursor->data, cursor->table, cursor->record, column);
}
