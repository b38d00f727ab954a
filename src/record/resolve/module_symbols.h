/* module_symbols.h: one module's files, and the names that its symbols and unwind entries give.
 * Threads: no locking. */
#pragma once

#include "object/debug_search.h"
#include "record/resolve/symbol_rows.h"
#include "symbols/function_symbols.h"
#include "symbols/pdb/pdb.h"
#include "unwind/unwind_table.h"

/* A run of code with one name. */
struct module_code {
    const struct named_code *named; /* NULL where there is no symbol. */
    uint64_t start_vaddr;
    uint64_t end_vaddr; /* 0 where there is no unwind entry either. */
};

struct module_symbols {
    struct arena arena;
    uint32_t id;
    struct module_row row;
    const struct object_file *object;  /* NULL where the recorded build cannot be read. */
    struct symbol_table *kernel_table; /* As in resolver_options. */
    bool is_loaded;

    /* Set by loading. */
    struct object_file *found_object, *debug_file, *embedded_symbols;
    struct pdb *pdb, *stale_pdb; /* The latter was overwritten, but names still point into it. */
    struct text kernel_symbols;
    struct function_symbols *functions;
    struct unwind_table *unwind; /* NULL without an object. */
    uint32_t state_flags;        /* enum module_state_flag */
    struct text problems;        /* Whole sentences. */
    struct id_map locations_by_start;
    /* Most questions come in order of address, so the last answer is kept with its reach. */
    struct module_code last_code;
    uint64_t last_from_vaddr, last_until_vaddr;
};

/* Copies `row`, and borrows `object`, which may be NULL. */
struct module_symbols *module_symbols_create(uint32_t id, const struct module_row *row,
                                             const struct object_file *object);
void module_symbols_destroy(struct module_symbols *module);

/* Call one of these before each round of questions. The first is for a recording, and also notices
 * that the file was overwritten. The second is for a result, and looks for the binary. */
void module_symbols_load_live(struct module_symbols *module, const struct debug_search *search);
void module_symbols_load_recorded(struct module_symbols *module, const struct debug_search *search);

/* Takes `error`, which may be NULL, and keeps its message as a sentence. */
void module_symbols_add_problem(struct module_symbols *module, struct error *error);
/* The file with the module's DWARF, or NULL. */
const struct object_file *module_symbols_dwarf_file(const struct module_symbols *module);
/* Whether it has DWARF or a PDB. */
bool module_symbols_have_debug_info(const struct module_symbols *module);
/* Where in the module's code to look an address up. */
uint64_t module_symbols_vaddr(const struct module_symbols *module,
                              const struct address_row *address);

struct module_code module_symbols_code_at(struct module_symbols *module, uint64_t vaddr);
/* A row for the function, without file and line. */
struct function_row module_symbols_function(const struct module_symbols *module,
                                            const struct function_name *name, uint64_t start_vaddr);
/* The id of a location that names the function at `vaddr`, and has no line. */
uint32_t module_symbols_location(struct module_symbols *module, uint64_t vaddr,
                                 struct symbol_rows *rows);
