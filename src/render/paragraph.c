#include "render/paragraph.h"

#include <string.h>

#include "render/display.h"

enum {
    LEAST_WIDTH = 10,
    COMFORTABLE_WIDTH = 110 /* Longer lines are hard to read. */
};

/* How much of the text goes on this line. */
static size_t line_bytes(const char *text, size_t width)
{
    size_t fitting = display_fitting_bytes(text, width);
    const char *newline = memchr(text, '\n', fitting + (text[fitting] != '\0'));
    if (newline)
        return (size_t)(newline - text);
    size_t length = fitting;
    while (text[length] && length > 0 && text[length] != ' ')
        length--;
    return length > strspn(text, " ") ? length : fitting;
}

static size_t text_width(const struct paragraph *paragraph, const struct os_terminal *terminal)
{
    if (!terminal->columns)
        return SIZE_MAX;
    size_t taken = paragraph->indent + paragraph->label_width;
    size_t columns = terminal->columns;
    if (paragraph->is_command)
        taken += strlen(" \\");
    else
        columns = MIN(columns, COMFORTABLE_WIDTH);
    return MAX(columns, taken + LEAST_WIDTH) - taken;
}

void paragraph_write(const struct paragraph *paragraph, const struct os_terminal *terminal,
                     FILE *out)
{
    CLEANUP(text_release) struct text harmless = {0};
    CLEANUP(text_release) struct text piece = {0};
    CLEANUP(text_release) struct text lines = {0};
    display_append_harmless(&harmless, paragraph->text, "\n");
    const char *label = paragraph->label ? paragraph->label : "";
    display_append_blanks(&lines, paragraph->indent);
    display_append_inked(&lines, label, paragraph->label_ink ? paragraph->label_ink : INK_NONE,
                         terminal);
    display_append_blanks(&lines, paragraph->label_width -
                                      MIN(paragraph->label_width, display_width(label)));

    size_t width = text_width(paragraph, terminal);
    for (const char *at = text_string(&harmless); *at;) {
        text_set_length(&piece, 0);
        text_append(&piece, at, line_bytes(at, width));
        display_append_inked(&lines, text_string(&piece),
                             paragraph->ink ? paragraph->ink : INK_NONE, terminal);
        at += piece.length;
        bool splits_word = *at != ' ' && *at != '\n';
        at += *at == '\n' ? 1 : strspn(at, " ");
        if (!*at)
            break;
        text_append_string(&lines, !paragraph->is_command ? "\n" : splits_word ? "\\\n" : " \\\n");
        if (!paragraph->is_command || !splits_word)
            display_append_blanks(&lines, paragraph->indent + paragraph->label_width);
    }
    fprintf(out, "%s\n", text_string(&lines));
}
