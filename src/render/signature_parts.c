#include "render/signature_parts.h"

#include <string.h>

static bool has_before(const char *text, size_t offset, const char *word)
{
    size_t length = strlen(word);
    return offset >= length && memcmp(text + offset - length, word, length) == 0;
}

/* 0 if there are none. */
static size_t find_parameters(const char *text)
{
    const char *bindings = strstr(text, " [with ");
    size_t at = bindings ? (size_t)(bindings - text) : strlen(text);
    while (at > 0 && strchr("abcdefghijklmnopqrstuvwxyz &", text[at - 1]))
        at--;
    if (!has_before(text, at, ")") || has_before(text, at, "operator()"))
        return 0;
    size_t depth = 0;
    do {
        at--;
        depth += text[at] == ')';
        depth -= text[at] == '(';
    } while (at > 0 && depth > 0);
    return has_before(text, at, " ") ? 0 : at;
}

bool signature_parts_find(const char *text, struct signature_parts *out)
{
    *out = (struct signature_parts){.parameters_offset = find_parameters(text)};
    size_t depth = 0;
    for (size_t at = 0; at < out->parameters_offset && !has_before(text, at, "operator"); at++) {
        depth += strchr("<(", text[at]) != NULL;
        depth -= depth > 0 && strchr(">)", text[at]);
        if (depth == 0 && text[at] == ' ')
            out->name_offset = at + 1;
    }
    return out->parameters_offset > 0;
}
