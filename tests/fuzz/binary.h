/* binary.h: what the targets for ELF, PE and PDB files share. */
#pragma once

#include "fuzz.h"
#include "symbols/debug_info.h"
#include "symbols/function_symbols.h"

struct code_places {
    struct debug_query queries[256]; /* Sorted. */
    size_t count;
};

/* NULL if the input is refused. */
struct object_file *binary_open(struct bytes input);
/* Addresses throughout the object's code. */
void binary_choose_places(const struct object_file *object, struct code_places *out);
void binary_read_answers(const struct code_places *places);
void binary_read_name(const struct named_code *code);

/* Reads the headers, sections, symbols and stubs, and the links to other files. */
void binary_run_symbols(struct bytes input);
/* Finds the rule for each place, and steps by it on a made-up stack. */
void binary_run_unwinding(struct bytes input);
