/* code_index.h: looks up the rows that describe embedded code. A zeroed index is empty. */
#pragma once

#include "base/interner.h"
#include "store/schema.h"

struct code_index {
    struct id_map locations;
    struct interner places;
    VEC(struct code_name_row) targets; /* By place. Their names are borrowed from the rows. */
};

/* Each takes a table's rows by id, and its highest id. */
void code_index_add_lines(struct code_index *index, const struct code_line_row *rows, size_t count);
void code_index_add_names(struct code_index *index, const struct code_name_row *rows, size_t count);
void code_index_release(struct code_index *index);

/* The location that starts at this position, or 0 if the one before goes on. */
uint32_t code_index_location(const struct code_index *index, uint32_t code, uint32_t position);
/* NULL if it has none. */
const char *code_index_name(const struct code_index *index, uint32_t module, uint64_t offset);
bool code_index_never_returns(const struct code_index *index, uint32_t module, uint64_t offset);

/* Whether the row is its function's first. A later such row replaces the function. */
static inline bool code_row_is_entry(const struct code_row *row)
{
    return row->kind == CODE_INSTRUCTIONS && row->offset == row->start;
}
