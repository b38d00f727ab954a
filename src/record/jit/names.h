/* names.h: what JIT addresses are called, in a form that can be handed to another thread. */
#pragma once

#include "record/modules.h"
#include "symbols/jit_index.h"

/* One function at an address. No text is NULL. */
struct jit_name {
    uint32_t address, module;
    bool is_inlined; /* Into the one before it. */
    uint64_t start_vaddr;
    const char *name;  /* As announced. */
    const char *rival; /* The name that it clashes with. */
    uint32_t flags;    /* enum function_flag */
    struct jit_line first_line, line;
};

/* A zeroed one is empty. A later name of an address replaces an earlier one. */
struct jit_names {
    VEC(struct jit_name) all;
    struct interner texts;
};

/* Leaves it empty. */
void jit_names_release(struct jit_names *names);

/* The site must be recorded. `time_ns` is one at which it was seen. */
void jit_names_add(struct jit_names *names, const struct site *site, struct jit_match match,
                   const struct jit_index *index, uint64_t time_ns);
