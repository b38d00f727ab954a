/* cfi_program.h: runs an unwind entry's instructions up to an address. */
#pragma once

#include "unwind/cfi_entry.h"
#include "unwind/rule.h"

/* The row borrows expressions from the section. False if the program is malformed. */
bool cfi_program_run(const struct cfi_entry *entry, uint64_t vaddr, struct unwind_row *out);
