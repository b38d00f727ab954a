#include "base/template_name.h"

#include <stdint.h>
#include <string.h>

static bool follows_operator(const char *name, const char *at)
{
    size_t length = strlen("operator");
    at -= at > name && strchr("<>-=", at[-1]);
    at -= at > name && at[-1] == '<' && at[0] == '=';
    return (size_t)(at - name) >= length && memcmp(at - length, "operator", length) == 0;
}

void template_name_append(struct text *out, const char *name, size_t kept_depth, const char *gap)
{
    size_t depth = 0;
    for (const char *at = name; *at; at++) {
        bool is_bracket = (*at == '<' || *at == '>') && !follows_operator(name, at) &&
                          !(at > name && at[-1] == '-');
        depth -= is_bracket && *at == '>' && depth > 0;
        if (depth <= kept_depth)
            text_append_char(out, *at);
        if (is_bracket && *at == '<' && depth++ == kept_depth)
            text_append_string(out, gap);
    }
}

void template_name_append_brief(struct text *out, const char *name)
{
    enum {
        READABLE_BYTES = 48
    };
    /* A Rust name may start with the brackets around its type. */
    template_name_append(out, name, strlen(name) > READABLE_BYTES ? *name == '<' : SIZE_MAX, "...");
}
