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

/* Adds it if it is code. The table borrows its name. */
void kernel_symbols_add(struct symbol_table *table, const struct kernel_line *line);

/* Adds a whole list to `table`, which borrows its names from `storage`. Fails if the list hides its
 * addresses. */
struct error *kernel_symbols_read(const char *path, struct text *storage,
                                  struct symbol_table *table);
