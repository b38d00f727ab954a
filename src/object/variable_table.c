#include "object/variable_table.h"

#include <elf.h>

#include "base/key_sort.h"
#include "object/pe_symbols.h"

static void add_section(struct variable_table *table, const struct object_file *object,
                        const char *name)
{
    const struct object_section *section = object_file_section(object, name);
    struct elf_symbols symbols;
    if (!section || section->type == SHT_NOBITS || !elf_symbols_open(object, section, &symbols))
        return;
    for (size_t i = 0; i < symbols.count; i++) {
        struct elf_symbol entry;
        if (elf_symbols_get(&symbols, i, &entry) && entry.type == STT_OBJECT && entry.size_bytes &&
            entry.section != SHN_UNDEF && *entry.name)
            VEC_PUSH(&table->variables,
                     (struct variable){entry.vaddr, entry.size_bytes, entry.name});
    }
}

void variable_table_add(struct variable_table *table, const struct object_file *object)
{
    if (!object)
        return;
    if (object_file_pe(object))
        pe_symbols_add_variables(table, object);
    /* Of two names for one address the later is found, and an exported one is better known. */
    add_section(table, object, ".symtab");
    add_section(table, object, ".dynsym");
    VEC_SORT_BY_KEY(&table->variables);
}

const struct variable *variable_table_at(const struct variable_table *table, uint64_t vaddr)
{
    size_t count = VEC_COUNT_UP_TO(&table->variables, vaddr);
    const struct variable *found = count ? &table->variables.items[count - 1] : NULL;
    return found && vaddr - found->start_vaddr < found->size_bytes ? found : NULL;
}

void variable_table_release(struct variable_table *table)
{
    vec_release(&table->variables);
    arena_release(&table->own_names);
}
