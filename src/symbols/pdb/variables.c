/* variables.c: names global and static data. */
#include "base/key_sort.h"
#include "symbols/pdb/state.h"

static void add_variables(struct pdb *pdb, const struct msf_stream *stream, uint32_t at,
                          uint32_t end_at, struct pdb_variables *out)
{
    while (at < end_at) {
        struct pdb_record record = pdb_record_at(pdb, stream, at);
        at = record.next_at;
        if (record.kind != S_GDATA32 && record.kind != S_LDATA32)
            continue;
        cursor_u32(&record.in); /* Its type. */
        struct pdb_variable variable = {.vaddr = pdb_read_vaddr(pdb, &record.in)};
        variable.name = pdb_read_name(&record.in);
        if (pdb_is_sound(pdb, &record.in) && *variable.name)
            VEC_PUSH(&out->list, variable);
    }
    VEC_SORT_BY_KEY(&out->list);
}

static struct pdb_variable last_up_to(const struct pdb_variables *variables, uint64_t vaddr)
{
    size_t count = VEC_COUNT_UP_TO(&variables->list, vaddr);
    return count && variables->list.items ? variables->list.items[count - 1]
                                          : (struct pdb_variable){0};
}

/* The globals and the unit's own statics are all that a piece holds, so the nearest is the one. */
const char *pdb_variable_at(struct pdb *pdb, uint64_t vaddr, uint64_t *start_vaddr_out)
{
    const struct pdb_piece *piece = pdb_piece_at(pdb, vaddr);
    if (!piece)
        return NULL;
    if (!pdb->has_variables)
        add_variables(pdb, &pdb->globals, 0, pdb->globals.size_bytes, &pdb->variables);
    pdb->has_variables = true;
    const struct pdb_unit *unit = &pdb->units.items[piece->unit];
    CLEANUP(vec_release) struct pdb_variables statics = {0};
    add_variables(pdb, &unit->stream, PDB_FIRST_SYMBOL_AT, unit->symbols_bytes, &statics);
    struct pdb_variable global = last_up_to(&pdb->variables, vaddr);
    struct pdb_variable found = last_up_to(&statics, vaddr);
    found = found.vaddr > global.vaddr ? found : global;
    *start_vaddr_out = found.vaddr;
    return found.vaddr < piece->start_vaddr ? NULL : pdb_function_name(pdb, found.name, 0).name;
}
