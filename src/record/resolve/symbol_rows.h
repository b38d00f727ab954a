/* symbol_rows.h: the files, functions and locations of a result. Equal rows get equal ids, and a
 * new row is added to the batch.
 * Threads: no locking. */
#pragma once

#include "base/interner.h"
#include "store/batch.h"
#include "store/reader.h"

/* Maps the contents of one table's rows to their ids. */
struct row_ids {
    struct interner keys;
    VEC(uint32_t) ids; /* By key. */
};

/* Each array is indexed by id. */
struct symbol_rows {
    struct store_batch *batch; /* The user sets it before adding rows. */
    VEC(struct file_row) files;
    VEC(struct function_row) functions;
    VEC(struct location_row) locations;
    struct interner texts;
    struct row_ids file_ids, function_ids, location_ids;
};

void symbol_rows_init(struct symbol_rows *rows);
void symbol_rows_release(struct symbol_rows *rows);
/* Takes in the rows of `result` that it does not have yet. */
void symbol_rows_adopt(struct symbol_rows *rows, const struct store_reader *result);

uint32_t symbol_rows_file(struct symbol_rows *rows, const char *path);
uint32_t symbol_rows_function(struct symbol_rows *rows, const struct function_row *function);
uint32_t symbol_rows_location(struct symbol_rows *rows, const struct location_row *location);
