/* pe_symbols.h: the names that a PE file itself gives to its code. */
#pragma once

#include "object/symbol_table.h"
#include "object/variable_table.h"

/* These borrow names from the object. If they fail, the sound entries are added all the same. */
struct error *pe_symbols_add_coff(struct symbol_table *table, const struct object_file *object);
struct error *pe_symbols_add_exports(struct symbol_table *table, const struct object_file *object);

/* How far a function that starts at `vaddr` surely reaches. 0 if its unwind entry says that. */
uint64_t pe_symbols_leaf_end(const struct object_file *object, uint64_t vaddr);

/* The address of what the file exports by that name, or 0. */
uint64_t pe_symbols_find_export(const struct object_file *object, const char *name);
/* The COFF symbols of data, unsorted. */
void pe_symbols_add_variables(struct variable_table *table, const struct object_file *object);
