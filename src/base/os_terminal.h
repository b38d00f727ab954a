/* os_terminal.h: what a standard stream can show. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

struct os_terminal {
    bool is_terminal;
    bool can_redraw;  /* A terminal that is not dumb. */
    bool has_colour;  /* That, and NO_COLOR is not set. */
    bool has_unicode; /* The locale is UTF-8. */
    unsigned columns; /* From COLUMNS or the terminal; 0 where there is no limit. */
    unsigned rows;    /* Likewise, from LINES. */
};

struct os_terminal os_terminal_of(FILE *stream);
/* For os_terminal_of(): adds what the user's variables say to what was measured. */
struct os_terminal os_terminal_as_wished(struct os_terminal measured);

/* Whether it goes to a regular file, from which nothing comes to the terminal. */
bool os_terminal_is_file(FILE *stream);
/* Whether we are in the terminal's foreground, and no full-screen program has taken it over. */
bool os_terminal_is_free(FILE *stream);
