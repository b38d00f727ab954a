/* resolution_state.h: what the files of the resolver's second pass share. */
#pragma once

#include "object/variable_table.h"
#include "record/resolve/resolution.h"
#include "record/resolve/resolver_state.h"
#include "symbols/debug_info.h"

struct located {
    uint64_t vaddr;
    uint32_t location; /* 0 where the debug info says nothing. */
};

/* The second pass over one module. */
struct module_pass {
    struct module_symbols *symbols;
    VEC(struct resolution_address) addresses;
    uint64_t self_count;
    VEC(struct located) located;     /* The wanted addresses; sorted once they are located. */
    struct variable_table variables; /* Read when first needed. */
    bool has_variables;
    uint64_t unnamed_self_count;
    size_t improved_count; /* Of addresses that got another location. */
};

struct resolution {
    struct resolver *resolver;
    const struct store_reader *result;
    uint64_t sample_count;
    VEC(struct module_pass) modules;      /* By id. */
    VEC(struct debug_checksum) checksums; /* By file. */
};

/* Fills each module's addresses and counts, and loads the modules that have any. */
void resolution_gather_addresses(struct resolution *resolution);
void resolution_load_module(struct resolution *resolution, struct module_symbols *module);
void resolution_write_variables(struct resolution *resolution);
/* Walks the module's debug info for its wanted addresses. */
void resolution_locate(struct resolution *resolution, struct module_pass *module);
/* Writes how well the module is resolved, and what would make it better. */
void resolution_write_state(struct resolution *resolution, struct module_pass *module);
/* What the result says about an address so far. */
struct symbol_row resolution_old_symbol(const struct resolution *resolution, uint32_t address);
