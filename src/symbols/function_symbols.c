#include "symbols/function_symbols.h"

#include <stdlib.h>
#include <string.h>

#include "base/interner.h"
#include "base/key_sort.h"
#include "base/memory.h"
#include "object/pe_stubs.h"
#include "object/pe_symbols.h"
#include "object/plt.h"
#include "symbols/pdb/pdb.h"

enum {
    /* Folding can put thousands of small functions in one place. */
    ALIAS_LIMIT = 16
};

struct function_symbols {
    struct arena arena;
    const struct object_file *object;
    struct pdb *pdb;
    struct symbol_table table, stubs;
    struct pe_stubs pe_stubs; /* Zeroed for an ELF file. */
    bool has_locals; /* A cold part is one, so a stripped file need not be searched for any. */
    bool is_frozen;
    struct id_map positions_by_start, positions_by_stub;
    VEC(struct named_code *) named, named_stubs;
};

struct function_symbols *function_symbols_create(struct symbol_table *table,
                                                 const struct object_file *object, struct pdb *pdb)
{
    struct function_symbols *symbols = MEMORY_NEW(struct function_symbols);
    symbols->object = object;
    symbols->pdb = pdb;
    if (object && object_file_pe(object))
        symbols->pe_stubs = pe_stubs_open(object);
    symbols->table = *table;
    *table = (struct symbol_table){0};
    symbol_table_sort(&symbols->table);
    VEC_EACH(symbol, &symbols->table.symbols)
        symbols->has_locals |= (symbol->flags & SYMBOL_LOCAL) != 0;
    if (symbols->has_locals) /* Nobody waits yet, as they will when cold parts are sought. */
        symbol_table_index_names(&symbols->table);
    return symbols;
}

void function_symbols_destroy(struct function_symbols *symbols)
{
    if (!symbols)
        return;
    symbol_table_release(&symbols->table);
    symbol_table_release(&symbols->stubs);
    id_map_release(&symbols->positions_by_start);
    id_map_release(&symbols->positions_by_stub);
    vec_release(&symbols->named);
    vec_release(&symbols->named_stubs);
    arena_release(&symbols->arena);
    free(symbols);
}

void function_symbols_freeze(struct function_symbols *symbols)
{
    symbols->is_frozen = true;
    symbols->pdb = NULL;
    symbols->pe_stubs = (struct pe_stubs){0};
}

static bool is_mangled(const char *symbol)
{
    return symbol[0] == '_' && symbol_underscore_count(symbol) == 0;
}

/* Whether a library gave one function a second name, rather than a linker folding two into one. */
static bool is_second_name(const struct symbol *other, const struct symbol *chosen)
{
    if (is_mangled(other->name))
        return false;
    return (other->flags & (SYMBOL_WEAK | SYMBOL_UNSIZED)) || other->name[0] == '_' ||
           chosen->name[0] == '_' || strchr(other->name, '@') || symbol_is_for_tools(other->name);
}

static void list_folded(struct function_symbols *symbols, struct symbol_group group,
                        const struct symbol *chosen, struct function_name *function)
{
    CLEANUP(interner_release) struct interner seen = {0};
    CLEANUP(arena_release) struct arena scratch = {0};
    CLEANUP(text_release) struct text aliases = {0};
    for (size_t i = 0; i < group.count && interner_count(&seen) < ALIAS_LIMIT; i++) {
        if (&group.symbols[i] == chosen || is_second_name(&group.symbols[i], chosen))
            continue;
        const char *name = demangle(group.symbols[i].name, &scratch).name;
        uint32_t known_count = interner_count(&seen);
        if (strcmp(name, function->name) != 0 && interner_add_string(&seen, name) > known_count)
            text_printf(&aliases, "%s%s", aliases.length ? "\n" : "", name);
    }
    if (aliases.length) {
        function->aliases = arena_copy_string(&symbols->arena, aliases.data);
        function->is_folded = true;
    }
}

/* Only plain names have aliases that read differently, so mangled ones need no search. */
static const char *plainest_alias(struct function_symbols *symbols, const char *name)
{
    const struct symbol *symbol =
        is_mangled(name) ? NULL
                         : symbol_table_named(&symbols->table, name, demangle_stem_length(name));
    if (!symbol)
        return name;
    struct symbol_group group = symbol_table_at(&symbols->table, symbol->start_vaddr);
    const struct symbol *plainest = group.count ? symbol_group_plainest(group) : symbol;
    return is_second_name(symbol, plainest) ? plainest->name : name;
}

struct function_name function_symbols_name(struct function_symbols *symbols, const char *symbol)
{
    return demangle(plainest_alias(symbols, symbol), &symbols->arena);
}

static struct named_code *name_group(struct function_symbols *symbols, struct symbol_group group)
{
    const struct symbol *chosen = symbol_group_plainest(group);
    const char *name = chosen->name;
    bool is_clone = demangle_stem_length(name) < strcspn(name, "@");
    struct named_code *code = ARENA_ARRAY(&symbols->arena, struct named_code, 1);
    *code = (struct named_code){
        .function = demangle(is_clone ? plainest_alias(symbols, name) : name, &symbols->arena),
        .start_vaddr = chosen->start_vaddr,
        .end_vaddr = group.end_vaddr,
        .entry_vaddr = chosen->start_vaddr,
        .is_unsized = chosen->flags & SYMBOL_UNSIZED,
        .is_split_rest = strstr(name, ".part."),
    };
    if (chosen->flags & (SYMBOL_PLT | SYMBOL_GOT))
        code->function.name = arena_printf(&symbols->arena, "%s@%s", code->function.name,
                                           chosen->flags & SYMBOL_PLT ? "plt" : "got");
    if (group.count > 1)
        list_folded(symbols, group, chosen, &code->function);
    size_t hot_length = demangle_hot_length(name);
    const struct symbol *hot =
        hot_length ? symbol_table_named(&symbols->table, name, hot_length) : NULL;
    if (hot)
        code->entry_vaddr = hot->start_vaddr;
    return code;
}

static struct symbol_group group_at(struct function_symbols *symbols, uint64_t vaddr)
{
    struct symbol_group group = symbol_table_at(&symbols->table, vaddr);
    bool is_certain = group.count && !(group.symbols->flags & SYMBOL_UNSIZED);
    if (is_certain || !symbols->object || !plt_contains(symbols->object, vaddr))
        return group;
    if (!symbols->stubs.symbols.count && !symbols->is_frozen)
        plt_read(symbols->object, &symbols->table, &symbols->stubs);
    return symbol_table_at(&symbols->stubs, vaddr);
}

static const struct named_code *listed_at(struct function_symbols *symbols, uint64_t vaddr)
{
    struct symbol_group group = group_at(symbols, vaddr);
    if (!group.count)
        return NULL;
    uint32_t position = id_map_get(&symbols->positions_by_start, group.symbols->start_vaddr);
    if (position)
        return symbols->named.items[position - 1];
    if (symbols->is_frozen)
        return NULL;
    id_map_intern(&symbols->positions_by_start, group.symbols->start_vaddr);
    return *VEC_PUSH(&symbols->named, name_group(symbols, group));
}

static const struct named_code *name_pe_stub(struct function_symbols *symbols, struct pe_stub stub,
                                             struct function_name target)
{
    uint32_t position = id_map_intern(&symbols->positions_by_stub, stub.start_vaddr);
    if (position <= symbols->named_stubs.count)
        return symbols->named_stubs.items[position - 1];
    struct named_code code = {target, stub.start_vaddr, stub.end_vaddr,
                              .entry_vaddr = stub.start_vaddr};
    if (!text_ends_with(target.name, "@thunk"))
        code.function.name =
            arena_printf(&symbols->arena, "%s@%s", target.name, stub.is_slot ? "iat" : "thunk");
    return *VEC_PUSH(&symbols->named_stubs, arena_copy(&symbols->arena, &code, sizeof code));
}

/* A function that only passes its call on to an imported one keeps its own name. */
static const struct named_code *function_or_import_at(struct function_symbols *symbols,
                                                      uint64_t vaddr)
{
    const struct named_code *code = symbols->pdb ? pdb_procedure_at(symbols->pdb, vaddr) : NULL;
    if (code)
        return code;
    code = symbols->pdb ? pdb_public_at(symbols->pdb, vaddr) : NULL;
    code = code ? code : listed_at(symbols, vaddr);
    if (!symbols->pe_stubs.object || (code && code->start_vaddr != vaddr))
        return code;
    struct pe_stub stub = pe_stubs_import_at(&symbols->pe_stubs, vaddr);
    if (!stub.symbol)
        return code;
    struct function_name import = demangle(stub.symbol, &symbols->arena);
    bool is_thunk = code ? strcmp(code->function.name, import.name) == 0
                         : stub.is_slot || pe_symbols_leaf_end(symbols->object, vaddr);
    return is_thunk ? name_pe_stub(symbols, stub, import) : code;
}

const struct named_code *function_symbols_at(struct function_symbols *symbols, uint64_t vaddr)
{
    struct pe_stub jump = pe_stubs_jump_at(&symbols->pe_stubs, vaddr);
    if (!jump.target_vaddr)
        return function_or_import_at(symbols, vaddr);
    const struct named_code *target = function_or_import_at(symbols, jump.target_vaddr);
    bool is_named = target && target->start_vaddr == jump.target_vaddr;
    return is_named ? name_pe_stub(symbols, jump, target->function) : NULL;
}

uint64_t function_symbols_next_start(const struct function_symbols *symbols, uint64_t vaddr)
{
    size_t index = VEC_COUNT_UP_TO(&symbols->table.symbols, vaddr);
    return index < symbols->table.symbols.count ? symbols->table.symbols.items[index].start_vaddr
                                                : UINT64_MAX;
}

const struct named_code *function_symbols_cold_part(struct function_symbols *symbols,
                                                    const struct named_code *code)
{
    if (symbols->pdb)
        return pdb_cold_part(symbols->pdb, code);
    if (symbols->is_frozen || !symbols->has_locals)
        return NULL;
    CLEANUP(text_release) struct text name = {0};
    struct symbol_group group = symbol_table_at(&symbols->table, code->start_vaddr);
    for (size_t i = 0; i < MIN(group.count, ALIAS_LIMIT); i++) {
        text_set_length(&name, 0);
        text_printf(&name, "%s.cold", group.symbols[i].name);
        const struct symbol *cold = symbol_table_named(&symbols->table, name.data, name.length);
        const struct named_code *part =
            cold ? function_symbols_at(symbols, cold->start_vaddr) : NULL;
        if (part && part->entry_vaddr == code->start_vaddr)
            return part;
    }
    return NULL;
}
