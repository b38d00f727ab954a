#include "base/shell_quote.h"

#include <string.h>

void shell_quote_append(struct text *out, const char *word)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/@%";
    if (*word && !word[strspn(word, plain)]) {
        text_append_string(out, word);
        return;
    }
    text_append_char(out, '\'');
    for (; *word; word++) {
        if (*word == '\'')
            text_append_string(out, "'\\''");
        else
            text_append_char(out, *word);
    }
    text_append_char(out, '\'');
}
