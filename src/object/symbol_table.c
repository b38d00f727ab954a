#include "object/symbol_table.h"

#include <elf.h>

#include "base/cursor.h"
#include "base/hash.h"
#include "base/key_sort.h"
#include "object/pe_symbols.h"

#define AMBIGUOUS_NAME UINT32_MAX

bool elf_symbols_open(const struct object_file *object, const struct object_section *section,
                      struct elf_symbols *out)
{
    size_t section_count = 0;
    const struct object_section *sections = object_file_sections(object, &section_count);
    *out = (struct elf_symbols){.is_32_bit = object_file_is_32_bit(object)};
    if (section->link >= section_count)
        return false;
    struct bytes strings = sections[section->link].stored;
    if (!strings.size_bytes || strings.data[strings.size_bytes - 1] != 0)
        return false;
    out->entries = section->stored;
    out->strings = strings;
    out->count = out->entries.size_bytes / (out->is_32_bit ? sizeof(Elf32_Sym) : sizeof(Elf64_Sym));
    return true;
}

bool elf_symbols_get(const struct elf_symbols *symbols, size_t index, struct elf_symbol *out)
{
    if (index >= symbols->count)
        return false;
    struct cursor in = cursor_over(symbols->entries);
    cursor_seek(&in, index * (symbols->is_32_bit ? sizeof(Elf32_Sym) : sizeof(Elf64_Sym)));
    uint32_t name_offset = cursor_u32(&in);
    if (symbols->is_32_bit) {
        out->vaddr = cursor_u32(&in);
        out->size_bytes = cursor_u32(&in);
    }
    uint8_t info = cursor_u8(&in);
    cursor_u8(&in);
    out->section = cursor_u16(&in);
    if (!symbols->is_32_bit) {
        out->vaddr = cursor_u64(&in);
        out->size_bytes = cursor_u64(&in);
    }
    out->type = ELF64_ST_TYPE(info);
    out->binding = ELF64_ST_BIND(info);
    if (name_offset >= symbols->strings.size_bytes)
        return false;
    out->name = (const char *)symbols->strings.data + name_offset;
    return true;
}

static void add_if_code(struct symbol_table *table, const struct elf_symbol *entry,
                        const struct object_section *section)
{
    bool may_be_code =
        entry->type == STT_FUNC || entry->type == STT_GNU_IFUNC || entry->type == STT_NOTYPE;
    uint64_t offset_bytes = entry->vaddr - section->vaddr;
    if (!may_be_code || !(section->flags & SHF_EXECINSTR) || offset_bytes >= section->size_bytes)
        return;
    uint64_t room_bytes = section->size_bytes - offset_bytes;
    struct symbol symbol = {
        .start_vaddr = entry->vaddr,
        .end_vaddr =
            entry->vaddr + (entry->size_bytes ? MIN(entry->size_bytes, room_bytes) : room_bytes),
        .name = entry->name,
        .flags = (entry->binding == STB_LOCAL ? SYMBOL_LOCAL : 0) |
                 (entry->binding == STB_WEAK ? SYMBOL_WEAK : 0) |
                 (entry->size_bytes ? 0 : SYMBOL_UNSIZED),
    };
    VEC_PUSH(&table->symbols, symbol);
}

struct error *symbol_table_add_section(struct symbol_table *table, const struct object_file *object,
                                       const char *section_name)
{
    if (object_file_pe(object))
        return strcmp(section_name, ".dynsym") == 0 ? pe_symbols_add_exports(table, object)
                                                    : pe_symbols_add_coff(table, object);
    const struct object_section *section = object_file_section(object, section_name);
    if (!section || section->type == SHT_NOBITS)
        return NULL;
    size_t section_count = 0;
    const struct object_section *sections = object_file_sections(object, &section_count);
    struct elf_symbols symbols;
    bool is_sound = elf_symbols_open(object, section, &symbols);
    VEC_RESERVE(&table->symbols, table->symbols.count + symbols.count);
    for (size_t i = 0; i < symbols.count; i++) {
        struct elf_symbol entry;
        if (!elf_symbols_get(&symbols, i, &entry))
            is_sound = false;
        else if (entry.section < section_count && entry.name != (const char *)symbols.strings.data)
            add_if_code(table, &entry, &sections[entry.section]);
    }
    return is_sound ? NULL : object_file_section_damaged(object, section_name);
}

/* Ends each unsized symbol at the next one, and drops those that are labels in a sized one. */
static void settle_unsized(struct symbol_table *table)
{
    struct symbol *symbols = table->symbols.items;
    size_t count = table->symbols.count, kept_count = 0;
    uint64_t sized_end_vaddr = 0;
    for (size_t first = 0, next = 0; first < count; first = next) {
        uint64_t start_vaddr = symbols[first].start_vaddr;
        for (; next < count && symbols[next].start_vaddr == start_vaddr; next++) {
            if (!(symbols[next].flags & SYMBOL_UNSIZED))
                sized_end_vaddr = MAX(sized_end_vaddr, symbols[next].end_vaddr);
        }
        for (size_t i = first; i < next; i++) {
            bool is_unsized = symbols[i].flags & SYMBOL_UNSIZED;
            if (is_unsized && next < count)
                symbols[i].end_vaddr = MIN(symbols[i].end_vaddr, symbols[next].start_vaddr);
            if (!is_unsized || start_vaddr >= sized_end_vaddr)
                symbols[kept_count++] = symbols[i];
        }
    }
    table->symbols.count = kept_count;
}

void symbol_table_sort(struct symbol_table *table)
{
    VEC_SORT_BY_KEY(&table->symbols);
    settle_unsized(table);
    struct symbol *symbols = table->symbols.items;
    for (size_t i = 0, furthest = 0; i < table->symbols.count; i++) {
        bool overlaps = furthest < i && symbols[furthest].end_vaddr > symbols[i].start_vaddr;
        symbols[i].outer = overlaps ? (uint32_t)furthest + 1 : 0;
        if (symbols[i].end_vaddr > symbols[furthest].end_vaddr)
            furthest = i;
    }
}

static struct symbol_group group_starting_at(const struct symbol_table *table, uint64_t start_vaddr)
{
    size_t first = VEC_COUNT_BELOW(&table->symbols, start_vaddr);
    struct symbol_group group = {.symbols = &table->symbols.items[first]};
    while (first + group.count < table->symbols.count &&
           group.symbols[group.count].start_vaddr == start_vaddr) {
        group.end_vaddr = MAX(group.end_vaddr, group.symbols[group.count].end_vaddr);
        group.count++;
    }
    return group;
}

struct symbol_group symbol_table_at(const struct symbol_table *table, uint64_t vaddr)
{
    size_t position = VEC_COUNT_UP_TO(&table->symbols, vaddr);
    while (position) {
        const struct symbol *symbol = &table->symbols.items[position - 1];
        if (vaddr < symbol->end_vaddr)
            return group_starting_at(table, symbol->start_vaddr);
        position = symbol->outer;
    }
    return (struct symbol_group){0};
}

size_t symbol_underscore_count(const char *name)
{
    return text_starts_with(name, "_Z") || text_starts_with(name, "_R") ? 0 : strspn(name, "_");
}

bool symbol_is_for_tools(const char *name)
{
    return text_starts_with(name, "PMPI_") || text_starts_with(name, "pmpi_");
}

/* A single @ marks a version that only old programs use. */
static bool is_obsolete(const char *name)
{
    const char *version = strchr(name, '@');
    return version && version[1] != '@';
}

static int compare_plainness(const struct symbol *a, const struct symbol *b)
{
    const uint32_t binding = SYMBOL_LOCAL | SYMBOL_WEAK;
    int order = COMPARE(symbol_underscore_count(a->name), symbol_underscore_count(b->name));
    order = order ? order : COMPARE(symbol_is_for_tools(a->name), symbol_is_for_tools(b->name));
    order = order ? order : COMPARE(is_obsolete(a->name), is_obsolete(b->name));
    order = order ? order : COMPARE(a->flags & binding, b->flags & binding);
    order = order ? order : COMPARE(strcspn(a->name, "@"), strcspn(b->name, "@"));
    return order ? order : strcmp(a->name, b->name);
}

const struct symbol *symbol_group_plainest(struct symbol_group group)
{
    const struct symbol *best = group.symbols;
    for (size_t i = 1; i < group.count; i++) {
        if (compare_plainness(&group.symbols[i], best) < 0)
            best = &group.symbols[i];
    }
    return best;
}

void symbol_table_index_names(struct symbol_table *table)
{
    for (uint32_t i = 0; i < table->symbols.count; i++) {
        const struct symbol *symbol = &table->symbols.items[i];
        uint64_t hash = hash_bytes(symbol->name, strcspn(symbol->name, "@"));
        uint32_t known = id_map_get(&table->indexes_by_name, hash);
        if (!known)
            id_map_put(&table->indexes_by_name, hash, i + 1);
        else if (known != AMBIGUOUS_NAME &&
                 table->symbols.items[known - 1].start_vaddr != symbol->start_vaddr)
            id_map_put(&table->indexes_by_name, hash, AMBIGUOUS_NAME);
    }
}

const struct symbol *symbol_table_named(struct symbol_table *table, const char *name, size_t length)
{
    if (!table->indexes_by_name.count)
        symbol_table_index_names(table);
    uint32_t position = id_map_get(&table->indexes_by_name, hash_bytes(name, length));
    if (!position || position == AMBIGUOUS_NAME)
        return NULL;
    const struct symbol *symbol = &table->symbols.items[position - 1];
    return strncmp(symbol->name, name, length) == 0 ? symbol : NULL;
}

void symbol_table_release(struct symbol_table *table)
{
    vec_release(&table->symbols);
    id_map_release(&table->indexes_by_name);
    arena_release(&table->own_names);
}
