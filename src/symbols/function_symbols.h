/* function_symbols.h: the functions of one module, as its symbols name them. A function is
 * demangled when it is first asked for.
 * Threads: no locking. */
#pragma once

#include "object/symbol_table.h"
#include "symbols/demangle.h"

/* The code under one symbol: a function, a clone of it, or its cold part. */
struct named_code {
    struct function_name function;
    uint64_t start_vaddr, end_vaddr;
    uint64_t entry_vaddr; /* For a cold part, the start of its function where that is known. */
    bool is_unsized;      /* Its end is a guess. */
    bool is_split_rest;   /* gcc split it from the start of its function, to inline that. */
};

struct function_symbols;
struct pdb;

/* Takes the contents of `table`. Borrows `object`, whose stubs it names too, and `pdb`, which
 * goes before the table. Either may be NULL. */
struct function_symbols *function_symbols_create(struct symbol_table *table,
                                                 const struct object_file *object, struct pdb *pdb);
void function_symbols_destroy(struct function_symbols *symbols);

/* After this, nothing more is read from the files, and only code that was named before is found. */
void function_symbols_freeze(struct function_symbols *symbols);

/* NULL where no symbol covers the address. What these give lasts as long as `symbols`. */
const struct named_code *function_symbols_at(struct function_symbols *symbols, uint64_t vaddr);
/* Where the first symbol after `vaddr` starts, or all ones. */
uint64_t function_symbols_next_start(const struct function_symbols *symbols, uint64_t vaddr);
/* NULL if the function has none, or it cannot be told from another's. */
const struct named_code *function_symbols_cold_part(struct function_symbols *symbols,
                                                    const struct named_code *code);
/* The name for a symbol from the debug info: the one that its own code goes by, if it has any. */
struct function_name function_symbols_name(struct function_symbols *symbols, const char *symbol);
