/* resolver_state.h: what the resolver's two passes share. */
#pragma once

#include "record/resolve/module_symbols.h"
#include "record/resolve/resolver.h"

struct resolver {
    struct resolver_options options;
    struct arena arena;
    struct symbol_rows rows;
    VEC(struct module_symbols *) modules; /* By id, from 1. */
    uint32_t address_count;               /* Seen by the first pass. */
};
