/* variable_table.h: the symbols that name data, by address. A zeroed table is empty.
 * Threads: no locking. */
#pragma once

#include "base/arena.h"
#include "base/vec.h"
#include "object/object_file.h"

struct variable {
    uint64_t start_vaddr, size_bytes;
    const char *name;
};

struct variable_table {
    VEC(struct variable) variables;
    struct arena own_names; /* Those that a file does not hold as strings. */
};

/* Adds the variables of an object, which may be NULL, and borrows their names. */
void variable_table_add(struct variable_table *table, const struct object_file *object);
/* NULL if no variable includes `vaddr`. */
const struct variable *variable_table_at(const struct variable_table *table, uint64_t vaddr);
void variable_table_release(struct variable_table *table);
