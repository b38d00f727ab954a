#include "cli/write_report.h"

#include "base/long_work.h"
#include "render/render.h"

void write_report(const struct report *report, enum format format)
{
    long_work_yield_to(stdout);
    long_work_tell("writing", "rows", 0, 0);
    if (format == FORMAT_TEXT) {
        struct os_terminal terminal = os_terminal_of(stdout);
        render_text(report, &terminal, stdout);
    } else if (format == FORMAT_JSON) {
        render_json(report, stdout);
    } else {
        render_csv(report, stdout);
        write_warnings(report);
    }
}

static void write_csv_rows(void *stream, const struct report *report)
{
    long_work_yield_to(stream);
    render_csv_rows(stream, report);
}

static void write_json_rows(void *stream, const struct report *report)
{
    long_work_yield_to(stream);
    render_json_rows(stream, report);
}

struct row_sink write_report_sink(enum format format)
{
    if (format == FORMAT_TEXT)
        return (struct row_sink){0};
    return (struct row_sink){format == FORMAT_CSV ? write_csv_rows : write_json_rows, stdout};
}

void write_warnings(const struct report *report)
{
    long_work_yield_to(stderr);
    fflush(stdout); /* So that the warnings come last where both streams are shown. */
    struct os_terminal terminal = os_terminal_of(stderr);
    render_warnings(report, &terminal, stderr);
}
