/* names.h: what JIT addresses are called, in a form that can be handed to another thread. */
#pragma once

#include "record/modules.h"
#include "symbols/jit_index.h"

/* A recorded site, with what was there at one of its times. */
struct jit_subject {
    const struct site *site;
    struct jit_match match;
    const struct jit_index *index;
    uint64_t time_ns;
};

/* An address, or else the instructions from a position in embedded code. */
struct jit_place {
    uint32_t module, address, code, position;
    uint64_t vaddr;
};

/* One function at a place. No text is NULL. */
struct jit_name {
    struct jit_place place;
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

void jit_names_add(struct jit_names *names, const struct jit_subject *subject);
/* For all of the subject's code, whose row in CODES is `code_id`. */
void jit_names_add_instructions(struct jit_names *names, const struct jit_subject *subject,
                                uint32_t code_id);
