#include "symbols/kernel_symbols.h"

#include <ctype.h>
#include <string.h>

#include "base/units.h"
#include "base/user_text.h"

enum {
    LIST_LIMIT_BYTES = 256 * MIB,
    /* The list states no sizes. This keeps the last symbol of a region from claiming the gap after
     * it, where code without symbols may be. */
    FUNCTION_LIMIT_BYTES = 64 * KIB,
};

struct error *kernel_symbols_read_list(const char *path, struct text *out)
{
    return user_text_read(path, LIST_LIMIT_BYTES, out);
}

/* A line is "ADDRESS KIND NAME", then perhaps "[MODULE]". */
static bool parse_line(char *line, struct kernel_line *out)
{
    /* There are some 200,000 lines, and strtoull() would take most of the time. */
    char *rest = user_text_trim(line);
    uint64_t vaddr = 0;
    for (; isxdigit((unsigned char)*rest); rest++)
        vaddr = vaddr << 4 | (uint64_t)((*rest & 0xf) + 9 * (*rest >> 6));
    char *kind = rest + strspn(rest, USER_TEXT_BLANKS);
    if (kind == rest || !isblank((unsigned char)kind[1]))
        return false;
    char *name = kind + 1 + strspn(kind + 1, USER_TEXT_BLANKS);
    char *end = name + strcspn(name, USER_TEXT_BLANKS);
    char *module = end + strspn(end, USER_TEXT_BLANKS "[");
    module[strcspn(module, "]")] = *end = 0;
    *out = (struct kernel_line){vaddr, *kind, name, module};
    return true;
}

bool kernel_symbols_next_line(char **rest, struct kernel_line *out)
{
    for (char *line; (line = user_text_next_line(rest));) {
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
