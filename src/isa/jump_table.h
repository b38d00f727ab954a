/* jump_table.h: finds the table behind an indirect jump, as compilers build one for a switch. */
#pragma once

#include "isa/instruction.h"

struct jump_table {
    uint64_t vaddr;
    size_t entry_bytes;
    bool is_relative;   /* Entries count from `vaddr`. */
    size_t entry_limit; /* From the range check before the jump, or SIZE_MAX. */
};

/* `jump` is the position of the jump in `instructions`. False if it has no table of a known form.
 */
bool jump_table_find(const struct instruction *instructions, size_t jump, struct jump_table *out);
/* Where an entry leads. `entry` holds table->entry_bytes bytes. */
uint64_t jump_table_target(const struct jump_table *table, const uint8_t *entry);
