#include "symbols/kernel_symbols.h"

#include <ctype.h>
#include <string.h>

#include "base/units.h"

enum {
    LIST_LIMIT_BYTES = 256 * MIB,
    /* The list states no sizes. This keeps the last symbol of a region from claiming the gap after
     * it, where code without symbols may be. */
    FUNCTION_LIMIT_BYTES = 64 * KIB,
};

struct error *kernel_symbols_read_list(const char *path, struct text *out)
{
    return os_file_read(path, LIST_LIMIT_BYTES, out);
}

/* A line is "ADDRESS KIND NAME", then perhaps a tab and "[MODULE]". */
static bool parse_line(char *line, struct kernel_line *out)
{
    /* There are some 200,000 lines, and strtoull() would take most of the time. */
    char *rest = line;
    uint64_t vaddr = 0;
    for (; isxdigit((unsigned char)*rest); rest++)
        vaddr = vaddr << 4 | (uint64_t)((*rest & 0xf) + 9 * (*rest >> 6));
    if (rest[0] != ' ' || !rest[1] || rest[2] != ' ')
        return false;
    char *name = rest + 3, *end = name + strcspn(name, "\t");
    char *module = end + strspn(end, "\t[");
    module[strcspn(module, "]")] = *end = 0;
    *out = (struct kernel_line){vaddr, rest[1], name, module};
    return true;
}

bool kernel_symbols_next_line(char **rest, struct kernel_line *out)
{
    for (char *line, *end; (line = *rest) && (end = strchr(line, '\n'));) {
        *end = 0;
        *rest = end + 1;
        if (parse_line(line, out))
            return true;
    }
    return false;
}

void kernel_symbols_add(struct symbol_table *table, const struct kernel_line *line)
{
    struct symbol symbol = {
        .start_vaddr = line->vaddr,
        .end_vaddr = line->vaddr + MIN(FUNCTION_LIMIT_BYTES, UINT64_MAX - line->vaddr),
        .name = line->name,
        .flags = SYMBOL_UNSIZED | (line->kind == 't' ? SYMBOL_LOCAL : 0),
    };
    if (line->vaddr && strchr("tTwW", line->kind))
        VEC_PUSH(&table->symbols, symbol);
}

struct error *kernel_symbols_read(const char *path, struct text *storage,
                                  struct symbol_table *table)
{
    TRY(kernel_symbols_read_list(path, storage));
    struct kernel_line line;
    for (char *rest = storage->data; kernel_symbols_next_line(&rest, &line);)
        kernel_symbols_add(table, &line);
    if (!table->symbols.count)
        return error_new(ERROR_DENIED,
                         "%s hides its addresses, so kernel functions have no names; record as "
                         "root, or run 'sysctl kernel.kptr_restrict=0'",
                         path);
    return NULL;
}
