#include "symbols/dwarf/nesting.h"

#include <dwarf.h>
#include <stdlib.h>

#include "base/key_sort.h"
#include "base/memory.h"

struct dwarf_nesting {
    VEC(struct dwarf_scope) scopes;
};

bool dwarf_tag_is_class(uint16_t tag)
{
    return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

static uint32_t open_scope(struct dwarf_nesting *nesting, const struct dwarf_abbrev *abbrev,
                           size_t pos, uint32_t parent)
{
    uint16_t tag = abbrev->tag;
    if (tag != DW_TAG_namespace && tag != DW_TAG_module && tag != DW_TAG_subprogram &&
        !dwarf_tag_is_class(tag))
        return parent;
    struct dwarf_scope scope = {.pos = pos, .end_pos = UINT64_MAX, .parent = parent, .tag = tag};
    if (parent && dwarf_tag_is_class(tag) && !dwarf_abbrev_has(abbrev, AT_NAME))
        scope.ordinal = ++nesting->scopes.items[parent - 1].unnamed_count;
    VEC_PUSH(&nesting->scopes, scope);
    return (uint32_t)nesting->scopes.count;
}

static struct dwarf_nesting *read_nesting(const struct dwarf_unit *unit)
{
    struct dwarf_nesting *nesting = MEMORY_NEW(struct dwarf_nesting);
    CLEANUP(vec_release) VEC(uint32_t) outer_scopes = {0};
    uint32_t current = 0;
    struct cursor in = dwarf_unit_cursor(unit, unit->header->root_pos);
    while (cursor_left(&in)) {
        size_t pos = in.pos_bytes;
        const struct dwarf_abbrev *abbrev = dwarf_abbrevs_next(&unit->abbrevs, &in);
        if (abbrev)
            dwarf_abbrevs_skip_values(&unit->abbrevs, abbrev, &in);
        if (abbrev && abbrev->has_children) {
            VEC_PUSH(&outer_scopes, current);
            current = open_scope(nesting, abbrev, pos, current);
        } else if (!abbrev && outer_scopes.count) {
            uint32_t outer = outer_scopes.items[--outer_scopes.count];
            if (outer != current)
                nesting->scopes.items[current - 1].end_pos = pos;
            current = outer;
        }
    }
    return nesting;
}

const struct dwarf_scope *dwarf_nesting_around(struct dwarf_unit *unit, uint64_t pos)
{
    if (!unit->nesting)
        unit->nesting = read_nesting(unit);
    size_t position = VEC_COUNT_BELOW(&unit->nesting->scopes, pos);
    while (position) {
        const struct dwarf_scope *scope = &unit->nesting->scopes.items[position - 1];
        if (pos < scope->end_pos)
            return scope;
        position = scope->parent;
    }
    return NULL;
}

void dwarf_nesting_destroy(struct dwarf_nesting *nesting)
{
    if (nesting)
        vec_release(&nesting->scopes);
    free(nesting);
}
