#include "symbols/kernel_symbols.h"

#include <stdlib.h>
#include <string.h>

#include "base/units.h"

enum {
    LIST_LIMIT_BYTES = 256 * MIB,
    /* The list states no sizes. This keeps the last symbol of a region from claiming the gap after
     * it, where code without symbols may be. */
    FUNCTION_LIMIT_BYTES = 64 * KIB,
};

/* A line is "ADDRESS KIND NAME", then perhaps a tab and "[MODULE]". */
static void add_line(char *line, struct symbol_table *table)
{
    char *rest = NULL;
    uint64_t vaddr = strtoull(line, &rest, 16);
    if (!vaddr || rest[0] != ' ' || !rest[1] || !strchr("tTwW", rest[1]) || rest[2] != ' ')
        return;
    char *name = rest + 3;
    name[strcspn(name, "\t")] = 0;
    struct symbol symbol = {
        .start_vaddr = vaddr,
        .end_vaddr = vaddr + MIN(FUNCTION_LIMIT_BYTES, UINT64_MAX - vaddr),
        .name = name,
        .flags = SYMBOL_UNSIZED | (rest[1] == 't' ? SYMBOL_LOCAL : 0),
    };
    VEC_PUSH(&table->symbols, symbol);
}

struct error *kernel_symbols_read(const char *path, struct text *storage,
                                  struct symbol_table *table)
{
    TRY(os_file_read(path, LIST_LIMIT_BYTES, storage));
    for (char *line = storage->data, *end; line && (end = strchr(line, '\n')); line = end + 1) {
        *end = 0;
        add_line(line, table);
    }
    if (!table->symbols.count)
        return error_new(ERROR_DENIED,
                         "%s hides its addresses, so kernel functions have no names; record as "
                         "root, or run 'sysctl kernel.kptr_restrict=0'",
                         path);
    return NULL;
}
