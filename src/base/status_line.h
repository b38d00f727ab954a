/* status_line.h: a status on standard error, if that is a terminal. It is drawn at the right edge
 * and leaves the cursor where it was, so that the output of others stays as written.
 * Threads: no locking. */
#pragma once

#include <stdbool.h>

/* A zeroed line shows nothing. */
struct status_line {
    bool is_enabled;
    unsigned drawn_column; /* 0 while there is nothing to erase. */
};

struct status_line status_line_for_terminal(void);
void status_line_show(struct status_line *line, const char *status);
void status_line_erase(struct status_line *line);
