#include "base/status_line.h"

#include <string.h>

#include "base/cleanup.h"
#include "base/os_terminal.h"

#define SAVE_CURSOR "\0337"
#define RESTORE_CURSOR "\0338"
#define GO_TO_COLUMN "\033[%uG"
#define ERASE_TO_END "\033[K"

struct status_line status_line_for_terminal(void)
{
    return (struct status_line){.is_enabled = os_terminal_of(stderr).can_redraw};
}

void status_line_show(struct status_line *line, const char *status)
{
    if (!line->is_enabled || !os_terminal_is_free(stderr))
        return;
    struct os_terminal terminal = os_terminal_of(stderr);
    unsigned length = (unsigned)strlen(status);
    if (length >= terminal.columns)
        return;
    unsigned column = terminal.columns - length;
    line->drawn_column = line->drawn_column ? MIN(line->drawn_column, column) : column;
    fprintf(stderr, SAVE_CURSOR GO_TO_COLUMN "%s%*s" RESTORE_CURSOR, line->drawn_column,
            terminal.has_colour ? "\033[2m" : "", (int)(terminal.columns - line->drawn_column),
            status);
}

void status_line_erase(struct status_line *line)
{
    if (line->drawn_column)
        fprintf(stderr, SAVE_CURSOR GO_TO_COLUMN ERASE_TO_END RESTORE_CURSOR, line->drawn_column);
    line->drawn_column = 0;
}
