#include "cli/progress_line.h"

#include <inttypes.h>
#include <string.h>

#include "base/os_terminal.h"
#include "base/units.h"

#define REDRAW_EVERY_NS (250 * NS_PER_MS)
#define SAVE_CURSOR "\0337"
#define RESTORE_CURSOR "\0338"
#define GO_TO_COLUMN "\033[%uG"
#define ERASE_TO_END "\033[K"

struct progress_line progress_line_for_terminal(void)
{
    return (struct progress_line){.is_enabled = os_terminal_of(stderr).can_redraw};
}

void progress_line_show(struct progress_line *line, const char *status)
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

void progress_line_update(struct progress_line *line, struct record_progress progress)
{
    if (!line->is_enabled || progress.elapsed_ns - line->drawn_ns < REDRAW_EVERY_NS)
        return;
    line->drawn_ns = progress.elapsed_ns;
    CLEANUP(text_release) struct text status = {0};
    text_printf(&status, "hotspur: recording %.1f s, %" PRIu64 " samples",
                units_seconds(progress.elapsed_ns), progress.sample_count);
    if (progress.lost_count)
        text_printf(&status, ", %" PRIu64 " lost", progress.lost_count);
    progress_line_show(line, text_string(&status));
}

void progress_line_erase(struct progress_line *line)
{
    if (line->drawn_column)
        fprintf(stderr, SAVE_CURSOR GO_TO_COLUMN ERASE_TO_END RESTORE_CURSOR, line->drawn_column);
    line->drawn_column = 0;
}
