/* concurrency_view.c: how many cores were in use for how long. */
#include "query/view.h"
#include "query/waits/concurrency.h"
#include "query/waits/wait_rows.h"

static const struct column columns[] = {
    {"cores", "Cores in use", STYLE_NUMBER, COLUMN_RISING, "How many threads were running at once"},
    {"time_s", "Time", STYLE_SHARE, COLUMN_BAR, "For how long"},
    {0},
};

void concurrency_tabulate(const struct activity_totals *totals, struct report *report)
{
    report_add_columns(report, columns);
    report->whole_ns = totals->recorded_ns;
    for (size_t cores = 0; cores < totals->ns_by_cores.count; cores++) {
        struct cell *cells = report_add_row(report)->cells;
        cells[0] = cell_integer((int64_t)cores);
        cells[1] = cell_duration(totals->ns_by_cores.items[cores]);
    }
}

static struct error *run(const struct profile *profile, const struct query *query,
                         struct report *report)
{
    CLEANUP(activity_release) struct activity activity = {0};
    wait_rows_warn(profile, report);
    if (wait_rows_exist(profile))
        TRY(activity_find(profile, query, report, &activity));
    struct activity_totals totals = activity_total(&activity);
    concurrency_tabulate(&totals, report);
    vec_release(&totals.ns_by_cores);
    return NULL;
}

const struct view concurrency_view = {
    .name = "concurrency",
    .summary = "How many cores were in use for how long",
    .columns = columns,
    .run = run,
};
