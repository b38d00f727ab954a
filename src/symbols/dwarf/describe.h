/* describe.h: gathers what the debug info says about a function, from its entry and those that it
 * refers to, in any unit.
 * Threads: no locking. Each thread has its own describer. */
#pragma once

#include "base/id_map.h"
#include "symbols/dwarf/unit.h"

/* A zeroed describer is ready. */
struct dwarf_describer {
    struct arena arena; /* Holds what it gives out. */
    /* The units that references have led to, as they do after LTO and dwz. */
    struct id_map positions_by_header;
    VEC(struct dwarf_unit *) other_units;
};

/* Where an entry is. `unit` is NULL if nowhere. */
struct dwarf_place {
    struct dwarf_unit *unit;
    uint64_t pos;
};

/* The entry that a reference in `unit` leads to. */
struct dwarf_place dwarf_describer_follow(struct dwarf_describer *describer,
                                          struct dwarf_unit *unit, struct dwarf_value reference);
/* Fills all but `code_vaddr` and `build`. A function whose entries are damaged has no names. */
struct debug_function *dwarf_describer_function(struct dwarf_describer *describer,
                                                struct dwarf_place place, bool wants_name);
void dwarf_describer_release(struct dwarf_describer *describer);
