/* plt.h: names the stubs of every kind of procedure linkage table, and the slots that calls into
 * other modules go through. */
#pragma once

#include "object/symbol_table.h"

bool plt_contains(const struct object_file *object, uint64_t vaddr);
/* Fills and sorts `out`, which borrows names from `object` and from its sorted `functions`. */
void plt_read(const struct object_file *object, const struct symbol_table *functions,
              struct symbol_table *out);
