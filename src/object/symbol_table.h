/* symbol_table.h: the symbols that name code, by address and by name.
 * Threads: no locking. */
#pragma once

#include "base/arena.h"
#include "base/id_map.h"
#include "base/vec.h"
#include "object/object_file.h"

enum symbol_flag {
    SYMBOL_WEAK = 1 << 0,
    SYMBOL_LOCAL = 1 << 1,
    SYMBOL_UNSIZED = 1 << 2, /* Its end is a guess: the next symbol, or the end of its section. */
    SYMBOL_PLT = 1 << 3,     /* A stub that jumps to the function `name`. */
    SYMBOL_GOT = 1 << 4,     /* A slot that holds the address of the function `name`. */
};

struct symbol {
    uint64_t start_vaddr, end_vaddr;
    const char *name;
    uint32_t flags;
    uint32_t outer; /* The table's own: 1 + the index of an earlier symbol that overlaps it. */
};

/* The symbols that start at one address. */
struct symbol_group {
    const struct symbol *symbols;
    size_t count;
    uint64_t end_vaddr;
};

/* A zeroed table is empty. Push symbols, then sort it, then look up. */
struct symbol_table {
    VEC(struct symbol) symbols;
    struct id_map indexes_by_name;
    struct arena own_names; /* Those that cannot be borrowed. */
};

/* How many underscores mark a name as internal. Those that start a mangled name do not. */
size_t symbol_underscore_count(const char *name);
/* PMPI_Send is the name for tools of what a program calls as MPI_Send. */
bool symbol_is_for_tools(const char *name);

/* One entry of .symtab or .dynsym. */
struct elf_symbol {
    const char *name;
    uint64_t vaddr, size_bytes;
    uint8_t type, binding; /* STT_*, STB_* */
    uint16_t section;
};

/* Reads the entries of a symbol section. */
struct elf_symbols {
    struct bytes entries, strings;
    size_t count;
    bool is_32_bit;
};

/* False if the section is damaged. */
bool elf_symbols_open(const struct object_file *object, const struct object_section *section,
                      struct elf_symbols *out);
/* False if there is no such entry, or it is damaged. */
bool elf_symbols_get(const struct elf_symbols *symbols, size_t index, struct elf_symbol *out);

/* Adds the code symbols of the section ".symtab" or ".dynsym", if the object has it, and borrows
 * their names. If it fails, the sound entries are added all the same. In a PE file, the names stand
 * for the COFF symbols and the exports. */
struct error *symbol_table_add_section(struct symbol_table *table, const struct object_file *object,
                                       const char *section_name);
void symbol_table_sort(struct symbol_table *table);

/* The symbols whose code includes `vaddr`. Empty if there are none. */
struct symbol_group symbol_table_at(const struct symbol_table *table, uint64_t vaddr);
/* The name that a programmer would know, such as malloc rather than __libc_malloc. */
const struct symbol *symbol_group_plainest(struct symbol_group group);
/* NULL if no symbol has that name, or several at different addresses do. */
const struct symbol *symbol_table_named(struct symbol_table *table, const char *name,
                                        size_t length);
/* Does now what the first search by name would have to. */
void symbol_table_index_names(struct symbol_table *table);
void symbol_table_release(struct symbol_table *table);
