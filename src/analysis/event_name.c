#include "analysis/event_name.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"

#define MODIFIERS "ukhpPHGISDW"

static void note_modifiers(const char *letters, size_t length, struct event_name *name)
{
    bool has_user = memchr(letters, 'u', length), has_kernel = memchr(letters, 'k', length);
    name->is_of_user_only |= has_user && !has_kernel;
    name->is_of_kernel_only |= has_kernel && !has_user;
}

struct event_name event_name_parse(const char *name)
{
    struct event_name parts = {name, name, .base_length = strcspn(name, "/")};
    const char *first = strchr(name, '/'), *last = strrchr(name, '/');
    bool has_terms = first && last && first != last;
    if (has_terms)
        note_modifiers(last + 1, strlen(last + 1), &parts);
    bool names_core = text_starts_with(name, "cpu_") && first && !memchr(name, '.', first - name);
    if (has_terms && (names_core || text_starts_with(name, "cpu/"))) {
        parts.unit_length = names_core ? parts.base_length : 0;
        parts.base = first + 1;
        parts.base_length = strcspn(parts.base, ",/");
    }
    size_t start = parts.base_length;
    while (start > 0 && strchr(MODIFIERS, parts.base[start - 1]))
        start--;
    if (start > 0 && parts.base[start - 1] == ':') {
        note_modifiers(parts.base + start, parts.base_length - start, &parts);
        parts.base_length = start - 1;
    }
    return parts;
}

static bool is_spelt(const struct event_name *name, const char *base, size_t length)
{
    if (length != name->base_length)
        return false;
    for (size_t i = 0; i < length; i++) {
        if ((name->base[i] == ':' ? '.' : tolower((unsigned char)name->base[i])) != base[i])
            return false;
    }
    return true;
}

bool event_name_is(const struct event_name *name, const char *bases)
{
    for (const char *at = bases; *at; at += *at == '|') {
        size_t length = strcspn(at, "|");
        if (is_spelt(name, at, length))
            return true;
        at += length;
    }
    return false;
}

bool event_names_agree(const struct event_name *a, const struct event_name *b)
{
    return a->unit_length == b->unit_length && memcmp(a->unit, b->unit, a->unit_length) == 0 &&
           a->is_of_user_only == b->is_of_user_only && a->is_of_kernel_only == b->is_of_kernel_only;
}
