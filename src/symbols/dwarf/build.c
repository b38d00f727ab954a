/* build.c: tells from a unit which compiler built it, and whether it optimised. */
#include <dwarf.h>

#include "symbols/dwarf/unit.h"

static enum debug_compiler compiler_of(const char *producer)
{
    if (strstr(producer, "rustc"))
        return DEBUG_COMPILER_RUSTC;
    if (strstr(producer, "clang"))
        return DEBUG_COMPILER_CLANG;
    if (text_starts_with(producer, "GNU ") && !text_starts_with(producer, "GNU AS"))
        return DEBUG_COMPILER_GCC;
    return DEBUG_COMPILER_OTHER;
}

static bool is_unoptimised(const struct dwarf_unit *unit, const char *producer,
                           enum debug_compiler compiler)
{
    const char *level = NULL;
    for (const char *at = producer; (at = strstr(at, " -O")); at++)
        level = at + strlen(" -O");
    if (level)
        return *level == '0';
    const struct dwarf_abbrevs *layouts = &unit->abbrevs;
    switch (compiler) {
    case DEBUG_COMPILER_GCC: /* It lists its options; after LTO, only those of the link. */
        return strstr(producer, " -") && !strstr(producer, "GIMPLE");
    case DEBUG_COMPILER_CLANG: /* When it optimises, it describes calls from DWARF 4 on. */
        return layouts->has_frame_bases && !layouts->has_optimiser_marks &&
               unit->header->format.version >= 4;
    case DEBUG_COMPILER_RUSTC: /* No variable ever moves. */
        return layouts->has_placed_parameters && !layouts->has_optimiser_marks;
    default:
        return false;
    }
}

struct debug_build dwarf_unit_build(const struct dwarf_unit *unit)
{
    const char *producer = dwarf_unit_string(unit, &unit->root, AT_PRODUCER);
    uint64_t language = dwarf_entry_get(&unit->root, AT_LANGUAGE).number;
    struct debug_build build = {
        .compiler = producer ? compiler_of(producer) : DEBUG_COMPILER_OTHER,
        .is_fortran = language == DW_LANG_Fortran77 || language == DW_LANG_Fortran90 ||
                      language == DW_LANG_Fortran95 || language == DW_LANG_Fortran03 ||
                      language == DW_LANG_Fortran08,
    };
    build.is_unoptimised = producer && is_unoptimised(unit, producer, build.compiler);
    return build;
}
