/* lines.h: the tables at the end of a unit's stream: lines, source files, and where inlined
 * functions are defined. A `file` is a position in the unit's table of source files. */
#pragma once

#include "symbols/pdb/state.h"

/* A line and the code that it starts. */
struct pdb_line {
    uint64_t start_vaddr, end_vaddr;
    uint32_t file, line;
};

struct pdb_line_list {
    VEC(struct pdb_line) rows;
};

struct pdb_line_block {
    uint64_t start_vaddr, end_vaddr;
    struct cursor in;
    bool has_columns;
};

struct pdb_definition {
    uint64_t inlinee;
    uint32_t file, line;
};

struct pdb_lines {
    struct pdb *pdb;
    const struct pdb_unit *unit;
    struct arena arena;
    struct bytes files, imports, exports;
    VEC(struct pdb_line_block) blocks;      /* Sorted. */
    VEC(struct pdb_definition) definitions; /* Sorted. */
};

struct pdb_lines pdb_lines_open(struct pdb *pdb, const struct pdb_unit *unit);
void pdb_lines_release(struct pdb_lines *lines);

/* Fills `out` with the sorted lines of the procedure. Inlined code has the line of its call. */
void pdb_lines_of(const struct pdb_lines *lines, const struct pdb_procedure *procedure,
                  struct pdb_line_list *out);
/* NULL if the table is damaged. */
const struct debug_source *pdb_lines_source(const struct pdb_lines *lines, uint32_t file);
/* NULL if the unit does not say. */
const struct pdb_definition *pdb_lines_definition(const struct pdb_lines *lines, uint32_t inlinee);
/* After link-time code generation, an inlined function may be known by another unit's id. Gives
 * the one in the table of ids, or 0. */
uint32_t pdb_lines_global_id(const struct pdb_lines *lines, uint32_t inlinee);
