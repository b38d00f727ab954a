/* row_picker.h: copies rows of one result into a new one, each with the rows that it refers to.
 * In the tables that grow with a run, the rest are left behind and ids change. Modules, files,
 * functions and locations keep theirs, so a resolver that knows the old result can go on with the
 * new. Threads: one. */
#pragma once

#include "base/vec.h"
#include "store/batch.h"
#include "store/reader.h"

/* Set the first three fields, and zero the rest. */
struct row_picker {
    const struct store_reader *source;
    struct store_batch *batch;
    uint64_t from_ns; /* No thread or process starts or ends earlier. */
    uint32_t *new_ids[TABLE_COUNT];
    uint32_t counts[TABLE_COUNT];
    VEC(uint32_t) ancestors;
};

void row_picker_release(struct row_picker *picker);

/* Whether the table's rows are copied only when they are picked or referred to. */
bool row_picker_thins(enum table table);
/* The new id of a row, which is copied if it was not yet. */
uint32_t row_picker_pick(struct row_picker *picker, enum table table, uint32_t id);
/* The new id of a row, or 0 if it was not copied. Any number may be asked for. */
uint32_t row_picker_find(const struct row_picker *picker, enum table table, uint64_t id);
/* Copies a row of a table that is not thinned. */
void row_picker_add(struct row_picker *picker, enum table table, const void *row);
