/* unwind_table.h: finds the unwind entry that covers an address of one object, in .eh_frame,
 * .debug_frame or .pdata, and gives its range or its rule.
 * Threads: no locking. Give each thread its own table; making one is cheap. */
#pragma once

#include "object/object_file.h"
#include "unwind/rule.h"

struct unwind_table;

/* Borrows `object`. A table over damaged or absent data finds nothing. */
struct unwind_table *unwind_table_create(const struct object_file *object);
void unwind_table_destroy(struct unwind_table *table);
DEFINE_CLEANUP(unwind_table, unwind_table_destroy)

/* The code that one entry covers: as a rule a function, or its cold part. False if none does. */
bool unwind_table_range(struct unwind_table *table, uint64_t vaddr, uint64_t *start_vaddr_out,
                        uint64_t *end_vaddr_out);

/* The rule for a frame of 64-bit code that is at `vaddr`, or that returns there. It comes from the
 * entry, or else from what the code is known to be. Valid for as long as the table. */
struct unwind_rule unwind_table_rule(struct unwind_table *table, uint64_t vaddr, bool is_return);
