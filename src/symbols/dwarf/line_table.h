/* line_table.h: a unit's source files, and the program that gives each address its line. The table
 * is read at the first question. */
#pragma once

#include "symbols/dwarf/unit.h"

/* Holds from its address to the next row's. */
struct dwarf_line_row {
    uint64_t vaddr;
    uint32_t file, line;
};

/* Receives the rows of one run of code. The last only marks its end. */
typedef void dwarf_sequence_visitor(void *context, const struct dwarf_line_row *rows, size_t count);

/* The source file with that number, or NULL. It is made in `arena` when it is first asked for. */
const struct debug_source *dwarf_line_table_source(struct dwarf_unit *unit, uint64_t number,
                                                   struct arena *arena);
/* Visits each sequence that was not discarded. False if the table is damaged. */
bool dwarf_line_table_run(struct dwarf_unit *unit, dwarf_sequence_visitor *visit, void *context);
void dwarf_line_table_destroy(struct dwarf_line_table *table);
