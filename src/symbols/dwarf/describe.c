#include "symbols/dwarf/describe.h"

#include <dwarf.h>

#include "base/key_sort.h"
#include "symbols/demangle.h"
#include "symbols/dwarf/line_table.h"
#include "symbols/dwarf/nesting.h"

enum {
    /* References in a damaged file may lead in a circle. */
    REFERENCE_LIMIT = 8,
    SCOPE_LIMIT = 32,
};

/* What an entry and its origins say. The nearest entry that has a field gives it. */
struct declaration {
    const char *name, *symbol;
    struct dwarf_unit *file_unit; /* Whose list `file` counts in; NULL if there is no file. */
    uint64_t file, line;
    bool is_artificial;
    struct dwarf_place last; /* The entry that lies in the right scope. */
};

static struct dwarf_place place_in_file(struct dwarf_describer *describer, struct dwarf_unit *from,
                                        const struct dwarf_file *file, uint64_t offset)
{
    size_t position = file ? VEC_COUNT_UP_TO(&file->headers, offset) : 0;
    if (!position)
        return (struct dwarf_place){0};
    const struct dwarf_header *header = &file->headers.items[position - 1];
    if (header == from->header)
        return (struct dwarf_place){from, offset - header->offset};
    if (from->skeleton != from) /* A split unit stands alone. */
        return (struct dwarf_place){0};
    uint32_t known = id_map_intern(&describer->positions_by_header, (uintptr_t)header);
    if (known > describer->other_units.count)
        VEC_PUSH(&describer->other_units, dwarf_unit_open(file, header, NULL, false));
    return (struct dwarf_place){describer->other_units.items[known - 1], offset - header->offset};
}

struct dwarf_place dwarf_describer_follow(struct dwarf_describer *describer,
                                          struct dwarf_unit *unit, struct dwarf_value reference)
{
    switch (reference.form) {
    case DW_FORM_ref1:
    case DW_FORM_ref2:
    case DW_FORM_ref4:
    case DW_FORM_ref8:
    case DW_FORM_ref_udata:
        return (struct dwarf_place){unit, reference.number};
    case DW_FORM_ref_addr:
        return place_in_file(describer, unit, unit->file, reference.number);
    case DW_FORM_ref_sup4:
    case DW_FORM_ref_sup8:
    case DW_FORM_GNU_ref_alt:
        return place_in_file(describer, unit, unit->file->shared, reference.number);
    default:
        return (struct dwarf_place){0};
    }
}

static struct declaration read_declaration(struct dwarf_describer *describer,
                                           struct dwarf_place place)
{
    struct declaration found = {0};
    struct dwarf_entry entry;
    for (int i = 0; i < REFERENCE_LIMIT && place.unit; i++) {
        if (!dwarf_unit_read_entry(place.unit, place.pos, &entry))
            break;
        if (!found.name)
            found.name = dwarf_unit_string(place.unit, &entry, AT_NAME);
        if (!found.symbol)
            found.symbol = dwarf_unit_string(place.unit, &entry, AT_LINKAGE_NAME);
        if (!found.file_unit && dwarf_abbrev_has(entry.abbrev, AT_DECL_FILE)) {
            found.file_unit = place.unit;
            found.file = entry.values[AT_DECL_FILE].number;
        }
        if (!found.line)
            found.line = dwarf_entry_get(&entry, AT_DECL_LINE).number;
        found.is_artificial |= dwarf_entry_get(&entry, AT_ARTIFICIAL).number != 0;
        found.last = place;
        place = dwarf_describer_follow(describer, place.unit, dwarf_entry_get(&entry, AT_ORIGIN));
    }
    return found;
}

/* Appends "outer::inner::" for the scopes around a declaration. */
static void append_scopes(struct dwarf_describer *describer, const struct declaration *inner,
                          bool is_class, unsigned depth, struct text *out)
{
    struct dwarf_unit *unit = inner->last.unit;
    const struct dwarf_scope *scope = unit ? dwarf_nesting_around(unit, inner->last.pos) : NULL;
    /* A local class is named after its function, but a nested function of C or Fortran is not. */
    if (!scope || depth == SCOPE_LIMIT || (scope->tag == DW_TAG_subprogram && !is_class))
        return;
    struct declaration outer = read_declaration(describer, (struct dwarf_place){unit, scope->pos});
    append_scopes(describer, &outer, dwarf_tag_is_class(scope->tag), depth + 1, out);
    if (outer.name)
        text_append_string(out, outer.name);
    else if (scope->tag == DW_TAG_namespace)
        text_append_string(out, "(anonymous namespace)");
    else if (inner->name && text_starts_with(inner->name, "operator()"))
        text_printf(out, "{lambda#%u}", MAX(scope->ordinal, 1U));
    else
        text_append_string(out, "{unnamed type}");
    text_append_string(out, "::");
}

static const char *qualified_name(struct dwarf_describer *describer,
                                  const struct declaration *declaration)
{
    CLEANUP(text_release) struct text name = {0};
    uint64_t language = dwarf_entry_get(&declaration->last.unit->root, AT_LANGUAGE).number;
    bool is_c = language == DW_LANG_C89 || language == DW_LANG_C99 || language == DW_LANG_C11;
    if (!is_c)
        append_scopes(describer, declaration, false, 0, &name);
    text_append_string(&name, declaration->name);
    return demangle_copy_plain(text_string(&name), name.length, &describer->arena);
}

/* Compilers also call artificial what they write themselves and users do want to see: lambdas,
 * implicit members, parallel regions and the initialisers of globals. */
static bool is_wrapper(const struct declaration *declaration)
{
    const char *name = declaration->name;
    if (!declaration->is_artificial || !name || strchr(name, '.') ||
        text_starts_with(name, "__static_init") || text_starts_with(name, "__cxx_global"))
        return false;
    const struct dwarf_scope *scope =
        dwarf_nesting_around(declaration->last.unit, declaration->last.pos);
    return !scope || !dwarf_tag_is_class(scope->tag);
}

struct debug_function *dwarf_describer_function(struct dwarf_describer *describer,
                                                struct dwarf_place place, bool wants_name)
{
    struct declaration declaration = read_declaration(describer, place);
    struct debug_function *function = ARENA_ARRAY(&describer->arena, struct debug_function, 1);
    if (declaration.symbol)
        function->symbol = arena_copy_string(&describer->arena, declaration.symbol);
    if (declaration.name && (wants_name || !declaration.symbol))
        function->name = qualified_name(describer, &declaration);
    if (declaration.file_unit)
        function->source =
            dwarf_line_table_source(declaration.file_unit, declaration.file, &describer->arena);
    function->line = function->source ? (uint32_t)declaration.line : 0;
    function->is_wrapper = is_wrapper(&declaration);
    return function;
}

void dwarf_describer_release(struct dwarf_describer *describer)
{
    VEC_EACH(unit, &describer->other_units)
        dwarf_unit_close(*unit);
    vec_release(&describer->other_units);
    id_map_release(&describer->positions_by_header);
    arena_release(&describer->arena);
}
