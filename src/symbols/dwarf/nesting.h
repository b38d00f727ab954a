/* nesting.h: which namespace, class or function an entry lies in. DWARF links only downwards, so
 * this takes a pass over the unit, which is made at the first question. */
#pragma once

#include "symbols/dwarf/unit.h"

struct dwarf_scope {
    uint64_t pos, end_pos;
    uint32_t parent; /* 1 + its index, or 0. */
    uint16_t tag;
    uint16_t unnamed_count; /* Of the classes without a name that lie directly in it. */
    uint16_t ordinal;       /* For such a class, its place among them, from 1. */
};

/* NULL at the top of the unit. */
const struct dwarf_scope *dwarf_nesting_around(struct dwarf_unit *unit, uint64_t pos);
void dwarf_nesting_destroy(struct dwarf_nesting *nesting);
bool dwarf_tag_is_class(uint16_t tag);
