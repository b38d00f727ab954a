/* paragraph.h: text that is wrapped to the terminal's width. */
#pragma once

#include "base/os_terminal.h"

struct paragraph {
    size_t indent;
    const char *label; /* Stands before the first line, or is NULL. */
    const char *label_ink;
    size_t label_width; /* What all lines leave for the label. */
    const char *text;   /* Any bytes. A newline starts a new line. */
    const char *ink;
    bool is_command; /* Broken as a shell would accept it. */
};

void paragraph_write(const struct paragraph *paragraph, const struct os_terminal *terminal,
                     FILE *out);
