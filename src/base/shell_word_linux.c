#include "base/shell_word.h"

#include <ctype.h>
#include <string.h>

void shell_word_append(struct text *out, const char *word)
{
    bool is_plain = *word != '\0';
    for (const char *at = word; *at; at++)
        is_plain &= isalnum((unsigned char)*at) || strchr("%+,-./:=@_", *at);
    if (is_plain) {
        text_append_string(out, word);
        return;
    }
    text_append_char(out, '\'');
    for (const char *at = word; *at; at++) {
        if (*at == '\'')
            text_append_string(out, "'\\''");
        else
            text_append_char(out, *at);
    }
    text_append_char(out, '\'');
}

void shell_word_append_setting(struct text *out, const char *setting)
{
    const char *value = strchr(setting, '=') + 1;
    text_printf(out, "export %.*s", (int)(value - setting), setting);
    shell_word_append(out, value);
}
