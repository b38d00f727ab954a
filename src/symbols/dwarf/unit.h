/* unit.h: one open unit, and the meaning of its entries' values: strings, addresses and ranges.
 * Threads: no locking. Each thread opens the units that it needs. */
#pragma once

#include "base/arena.h"
#include "symbols/debug_info.h"
#include "symbols/dwarf/abbrev.h"

struct dwarf_range {
    uint64_t start_vaddr, end_vaddr;
};

struct dwarf_ranges {
    VEC(struct dwarf_range) list;
};

struct dwarf_unit {
    const struct dwarf_file *file;
    const struct dwarf_header *header;
    /* For a split unit, the skeleton in the binary, which has its addresses and lines. Otherwise
     * the unit itself. */
    struct dwarf_unit *skeleton;
    struct dwarf_abbrevs abbrevs;
    struct dwarf_entry root;
    uint64_t str_offsets_base, rnglists_base, base_vaddr;
    /* Made when they are first needed. */
    struct dwarf_line_table *lines;
    struct dwarf_nesting *nesting;
};

/* NULL if the unit is damaged. `skeleton` is NULL unless the unit is split. With `root_only`, which
 * is quicker, no other entry can be read. */
struct dwarf_unit *dwarf_unit_open(const struct dwarf_file *file, const struct dwarf_header *header,
                                   struct dwarf_unit *skeleton, bool root_only);
void dwarf_unit_close(struct dwarf_unit *unit);
DEFINE_CLEANUP(dwarf_unit, dwarf_unit_close)

/* A cursor over the unit, at `pos`. */
struct cursor dwarf_unit_cursor(const struct dwarf_unit *unit, uint64_t pos);
bool dwarf_unit_read_entry(const struct dwarf_unit *unit, uint64_t pos, struct dwarf_entry *out);

/* NULL if absent or damaged. `source` is the cursor that the value was read from. */
const char *dwarf_unit_value_string(const struct dwarf_unit *unit, struct dwarf_value value,
                                    const struct cursor *source);
const char *dwarf_unit_string(const struct dwarf_unit *unit, const struct dwarf_entry *entry,
                              enum dwarf_field field);
/* Replaces `out` by the entry's code, without ranges that are empty or were discarded. False if the
 * list is damaged. */
bool dwarf_unit_ranges(const struct dwarf_unit *unit, const struct dwarf_entry *entry,
                       struct dwarf_ranges *out);
/* What pairs a skeleton with its split unit. */
uint64_t dwarf_unit_split_id(const struct dwarf_unit *unit);
struct debug_build dwarf_unit_build(const struct dwarf_unit *unit);
