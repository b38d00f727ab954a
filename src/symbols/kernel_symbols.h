/* kernel_symbols.h: reads a list of kernel symbols, in the form of /proc/kallsyms. */
#pragma once

#include "object/symbol_table.h"

#define KERNEL_SYMBOLS_RUNNING "/proc/kallsyms"

struct kernel_line {
    uint64_t vaddr; /* 0 where it is hidden. */
    char kind;
    const char *name;
    const char *module; /* "" for the kernel's own. */
};

struct error *kernel_symbols_read_list(const char *path, struct text *out);
/* Cuts the next well-formed line off `*rest`, which may be NULL. False at the end. */
bool kernel_symbols_next_line(char **rest, struct kernel_line *out);

/* Adds the code symbols to `table`, which borrows their names from `list`. */
void kernel_symbols_parse(struct text *list, struct symbol_table *table);
/* Reads and parses. Fails if the list hides its addresses. */
struct error *kernel_symbols_read(const char *path, struct text *storage,
                                  struct symbol_table *table);
