/* shell_word_windows.c: for cmd.exe, and for the C runtime, which splits a command line into words.
 */
#include "base/shell_word.h"

#include <string.h>

/* Backslashes stand for themselves, unless a quote follows them. */
void shell_word_append(struct text *out, const char *word)
{
    if (*word && !strpbrk(word, " \t\n\v\"&|<>^(),;")) {
        text_append_string(out, word);
        return;
    }
    text_append_char(out, '"');
    for (const char *at = word;; at++) {
        size_t count = strspn(at, "\\");
        at += count;
        for (count = *at == '"' ? 2 * count + 1 : *at ? count : 2 * count; count > 0; count--)
            text_append_char(out, '\\');
        if (!*at)
            break;
        text_append_char(out, *at);
    }
    text_append_char(out, '"');
}

void shell_word_append_setting(struct text *out, const char *setting)
{
    text_printf(out, "set \"%s\"", setting);
}
