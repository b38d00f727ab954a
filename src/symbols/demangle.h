/* demangle.h: turns a linker's symbol into the name that a programmer knows: C++ of either
 * ABI, Rust, Fortran and the C of 32-bit Windows. Time and memory are bounded, whatever the symbol.
 */
#pragma once

#include <stdbool.h>

#include "base/arena.h"

enum {
    /* A longer name is cut, and ends in a hash that keeps it apart from others. */
    DEMANGLE_NAME_LIMIT_BYTES = 2048
};

/* No member is NULL. */
struct function_name {
    const char *name;       /* Without return type and parameters. */
    const char *parameters; /* The list and what follows it, as in "(int) const", or empty. */
    /* The other functions with the same code, one a line; or the symbol, if the name was cut. */
    const char *aliases;
    bool is_folded;
};

/* The symbol's length without its version and the suffixes of a compiler's clones, as .isra.0. */
size_t demangle_stem_length(const char *symbol);
/* The symbol's length without the suffix of a cold part; 0 if it names none. */
size_t demangle_hot_length(const char *symbol);

/* The texts are in `arena`. */
struct function_name demangle(const char *symbol, struct arena *arena);
/* Copies a name that needs no demangling, and cuts it if it is too long. */
const char *demangle_copy_plain(const char *name, size_t length, struct arena *arena);
