/* progress_line.h: a status on the terminal that `record` shares with its target. It is drawn at
 * the right edge and leaves the cursor where it was, so that the target's output stays as written.
 */
#pragma once

#include "record/recorder.h"

/* A zeroed line shows nothing. */
struct progress_line {
    bool is_enabled;
    uint64_t drawn_ns;
    unsigned drawn_column; /* 0 while there is nothing to erase. */
};

struct progress_line progress_line_for_terminal(void);
/* Draws only now and then, so it can be called often. */
void progress_line_update(struct progress_line *line, struct record_progress progress);
void progress_line_show(struct progress_line *line, const char *status);
void progress_line_erase(struct progress_line *line);
