/* publics.c: the linker's symbols, which even a stripped PDB has. They have no sizes. */
#include <elf.h>

#include "base/interner.h"
#include "object/pe_symbols.h"
#include "symbols/pdb/state.h"

enum {
    HEADER_BYTES = 28,
    ALIAS_LIMIT = 16,
    ALIAS_SEARCH_LIMIT = 64,
};

struct public
{
    uint64_t key; /* Its section and offset, by which the list is sorted. */
    uint64_t vaddr;
    const char *symbol;
};

static size_t public_count(struct pdb *pdb)
{
    struct cursor *list = &pdb->publics_by_address;
    if (!list->data && !list->failed && pdb->publics.size_bytes) {
        struct cursor header = msf_read(&pdb->publics, 0, HEADER_BYTES, &pdb->arena);
        uint64_t hash_bytes = cursor_u32(&header);
        *list =
            msf_read(&pdb->publics, HEADER_BYTES + hash_bytes, cursor_u32(&header), &pdb->arena);
        pdb_is_sound(pdb, list);
    }
    return list->size_bytes / sizeof(uint32_t);
}

/* Its address is 0 if it is damaged or past the end. */
static struct public public_by_index(struct pdb *pdb, size_t index)
{
    struct public public = {.key = UINT64_MAX, .symbol = ""};
    if (index >= public_count(pdb))
        return public;
    struct cursor list = pdb->publics_by_address;
    cursor_seek(&list, index * sizeof(uint32_t));
    struct pdb_record record = pdb_record_at(pdb, &pdb->globals, cursor_u32(&list));
    if (record.kind != S_PUB32)
        cursor_fail(&record.in);
    cursor_u32(&record.in); /* Flags. */
    uint32_t offset_bytes = cursor_u32(&record.in);
    uint16_t section = cursor_u16(&record.in);
    const char *symbol = cursor_string(&record.in);
    if (!pdb_is_sound(pdb, &record.in))
        return public;
    return (struct public){id_map_pair(section, offset_bytes),
                           pdb_vaddr(pdb, section, offset_bytes), symbol};
}

/* How many start before an address of code; 0 for any other address. */
static size_t count_below(struct pdb *pdb, uint64_t vaddr, bool includes_it)
{
    uint64_t key = 0;
    for (uint32_t i = 1; i < pdb->sections.count; i++) {
        const struct object_section *section = &pdb->sections.items[i];
        if (vaddr - section->vaddr < section->size_bytes && (section->flags & SHF_EXECINSTR))
            key = id_map_pair(i, (uint32_t)(vaddr - section->vaddr)) + includes_it;
    }
    size_t low = 0;
    for (size_t high = key ? public_count(pdb) : 0; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (public_by_index(pdb, middle).key < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* In 32-bit code, the names of C start with an underscore. */
static struct function_name public_name(const struct pdb *pdb, const char *symbol,
                                        struct arena *arena)
{
    return demangle(symbol + (pdb->is_32_bit && symbol[0] == '_' && !strchr(symbol, '@')), arena);
}

void pdb_add_folded(struct pdb *pdb, struct named_code *code)
{
    size_t first = count_below(pdb, code->start_vaddr, false);
    if (public_by_index(pdb, first + 1).vaddr != code->start_vaddr)
        return;
    CLEANUP(interner_release) struct interner seen = {0};
    CLEANUP(arena_release) struct arena scratch = {0};
    CLEANUP(text_release) struct text aliases = {0};
    for (size_t i = 0; i < ALIAS_SEARCH_LIMIT && interner_count(&seen) < ALIAS_LIMIT; i++) {
        struct public public = public_by_index(pdb, first + i);
        if (public.vaddr != code->start_vaddr)
            break;
        const char *name = public_name(pdb, public.symbol, &scratch).name;
        uint32_t known_count = interner_count(&seen);
        if (interner_add_string(&seen, name) > known_count &&
            strcmp(name, code->function.name) != 0)
            text_printf(&aliases, "%s%s", aliases.length ? "\n" : "", name);
    }
    if (interner_count(&seen) > 1) {
        code->function.aliases = arena_copy_string(&pdb->arena, text_string(&aliases));
        code->function.is_folded = true;
    }
}

/* A piece with several functions may have static ones, which no public marks. */
static void find_end(struct pdb *pdb, const struct pdb_piece *piece, uint64_t next_vaddr,
                     struct named_code *code)
{
    code->end_vaddr =
        next_vaddr > code->start_vaddr ? MIN(next_vaddr, piece->end_vaddr) : piece->end_vaddr;
    if (piece->is_single)
        return;
    uint64_t leaf_end_vaddr =
        pdb->object ? pe_symbols_leaf_end(pdb->object, code->start_vaddr) : code->start_vaddr + 1;
    code->is_unsized = !leaf_end_vaddr;
    if (leaf_end_vaddr)
        code->end_vaddr = MIN(code->end_vaddr, leaf_end_vaddr);
}

const struct named_code *pdb_public_at(struct pdb *pdb, uint64_t vaddr)
{
    const struct pdb_piece *piece = pdb_piece_at(pdb, vaddr);
    size_t count = piece ? count_below(pdb, vaddr, true) : 0;
    uint64_t start_vaddr = count ? public_by_index(pdb, count - 1).vaddr : 0;
    if (!count || start_vaddr < piece->start_vaddr || start_vaddr > vaddr)
        return NULL;
    uint32_t position = id_map_intern(&pdb->positions_by_public, start_vaddr);
    if (position > pdb->named_publics.count) {
        struct public first = public_by_index(pdb, count_below(pdb, start_vaddr, false));
        struct named_code *code = ARENA_ARRAY(&pdb->arena, struct named_code, 1);
        code->function = public_name(pdb, first.symbol, &pdb->arena);
        code->start_vaddr = code->entry_vaddr = start_vaddr;
        if (first.vaddr == start_vaddr && *first.symbol)
            find_end(pdb, piece, public_by_index(pdb, count).vaddr, code);
        pdb_add_folded(pdb, code);
        VEC_PUSH(&pdb->named_publics, code);
    }
    const struct named_code *code = pdb->named_publics.items[position - 1];
    /* A damaged list may have lost the symbol that starts nearer. */
    bool is_certain = !pdb->is_damaged || (piece->is_single && start_vaddr == piece->start_vaddr);
    return is_certain && vaddr < code->end_vaddr ? code : NULL;
}
