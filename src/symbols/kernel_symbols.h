/* kernel_symbols.h: reads a list of kernel symbols, in the form of /proc/kallsyms. */
#pragma once

#include "object/symbol_table.h"

/* Adds the code symbols to `table`, which borrows their names from `storage`. Fails if the list
 * hides its addresses. */
struct error *kernel_symbols_read(const char *path, struct text *storage,
                                  struct symbol_table *table);
