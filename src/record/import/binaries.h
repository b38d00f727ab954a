/* binaries.h: finds the binaries that a perf.data names, when an address first needs one. A file is
 * used only if it is shown to be the one that ran. */
#pragma once

#include "capture/perf_data/facts.h"
#include "object/debug_search.h"
#include "record/modules.h"

/* What a mapping said of its module's file. */
struct past_binary {
    struct module *module;
    uint64_t inode;
};

/* Set the first group, and leave the rest zeroed. */
struct past_binaries {
    struct modules *modules;
    const struct perf_facts *facts;
    const struct debug_search *search;

    struct interner identities;
    VEC(struct past_binary) all; /* In the same order. */
    struct id_map positions_by_module;
};

void past_binaries_release(struct past_binaries *binaries);
struct module_finder past_binaries_finder(struct past_binaries *binaries);
