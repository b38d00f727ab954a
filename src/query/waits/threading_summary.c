#include "query/waits/threading_summary.h"

#include <inttypes.h>

#include "base/units.h"
#include "query/view.h"
#include "query/waits/concurrency.h"
#include "query/waits/wait_rows.h"

#define NOTICEABLE_DENIAL_NS (50 * NS_PER_MS)

enum {
    TOP_COUNT = 5
};

static const double noticeable_percent = 10;

struct teller {
    const struct profile *profile;
    const struct query *query;
    struct report *report;
    struct activity activity;
    struct activity_totals totals;
    struct report *serial_functions;
};

static void teller_release(struct teller *teller)
{
    activity_release(&teller->activity);
    vec_release(&teller->totals.ns_by_cores);
    report_destroy(teller->serial_functions);
}

static struct error *find_serial_functions(struct teller *teller)
{
    struct query serial = *teller->query;
    serial.filters.items = NULL;
    serial.filters.count = serial.filters.capacity = 0;
    VEC_EACH(typed, &teller->query->filters)
        VEC_PUSH(&serial.filters, *typed);
    VEC_PUSH(&serial.filters, "concurrency=1");
    struct error *error = query_run_beside(teller->profile, &serial, &hotspots_view, NULL,
                                           TOP_COUNT, &teller->serial_functions);
    vec_release(&serial.filters);
    TRY(error);
    struct report *table = teller->serial_functions;
    size_t self = report_find_column(table, "self_s");
    while (table->rows.count && !table->rows.items[table->rows.count - 1].cells[self].integer)
        table->rows.count--;
    table->notes.count = 0;
    return NULL;
}

static const char *list_serial_functions(const struct teller *teller)
{
    CLEANUP(text_release) struct text list = {0};
    size_t name = report_find_column(teller->serial_functions, "function");
    VEC_EACH(row, &teller->serial_functions->rows)
        text_printf(&list, "%s%s", list.length ? ";" : "", row->cells[name].text);
    return arena_copy_string(&teller->report->arena, text_string(&list));
}

static void add_rows(const struct teller *teller)
{
    struct report *report = teller->report;
    const struct activity *activity = &teller->activity;
    const struct activity_totals *totals = &teller->totals;
    report_add_pair(report, "wait_s", cell_duration(activity->waits.wait_ns));
    report_add_pair(report, "waits", cell_integer(activity->waits.count));
    report_add_pair(report, "estimated_wait_s", cell_duration(activity->waits.estimated_ns));
    report_add_pair(report, "unknown_wait_s", cell_duration(activity->waits.unknown_ns));
    report_add_pair(report, "ready_s", cell_duration(activity->ready_ns));
    report_add_pair(report, "usable_cpus", cell_integer(activity->cpu_count));
    report_add_pair(report, "average_cores", cell_real(totals->average_cores));
    for (size_t cores = 0; cores < totals->ns_by_cores.count; cores++)
        report_add_pair(report, arena_printf(&report->arena, "cores_%zu_s", cores),
                        cell_duration(totals->ns_by_cores.items[cores]));
    report_add_pair(report, "serial_s", cell_duration(totals->serial_ns));
    report_add_pair(report, "serial_functions", cell_text(list_serial_functions(teller)));
    report_add_pair(report, "oversubscribed_s", cell_duration(totals->oversubscribed_ns));
}

static void warn_of_ready_time(const struct teller *teller)
{
    const struct activity_totals *totals = &teller->totals;
    double percent = report_percent(totals->oversubscribed_ns, totals->recorded_ns);
    if (percent >= noticeable_percent)
        report_warn_and_lead(teller->report, (struct report_lead){.view = "threads"},
                             "The CPUs were oversubscribed for %.0f%% of the time: up to %.0f "
                             "threads had work for %" PRIu64 " CPU%s. More threads will not help.",
                             percent, totals->most_runnable, teller->activity.cpu_count,
                             teller->activity.cpu_count == 1 ? "" : "s");
    double used_ns = totals->average_cores * (double)totals->recorded_ns;
    if (totals->denied_ns >= NOTICEABLE_DENIAL_NS && (double)totals->denied_ns >= used_ns / 2)
        report_warn_and_lead(teller->report, (struct report_lead){.view = "threads"},
                             "Threads were ready for %.3f s while the target left CPUs unused. "
                             "Other programs had those, or the threads are bound to others or "
                             "wake too often; record on a quiet machine to tell.",
                             units_seconds(totals->denied_ns));
}

static void tell_concurrency(const struct teller *teller)
{
    struct report *report = teller->report;
    const struct activity *activity = &teller->activity;
    const struct activity_totals *totals = &teller->totals;
    const struct wait_doubts *waits = &activity->waits;
    report_add_section(report, "Concurrency");
    report_add_fact(report, "Cores in use", "%.2f on average, of %" PRIu64, totals->average_cores,
                    activity->cpu_count);
    report_add_fact(report, "Serial", "%.3f s (%.1f%%) in which one thread had work",
                    units_seconds(totals->serial_ns),
                    report_percent(totals->serial_ns, totals->recorded_ns));
    report_add_fact(report, "Oversubscribed",
                    "%.3f s (%.1f%%) in which more threads had work than there are CPUs",
                    units_seconds(totals->oversubscribed_ns),
                    report_percent(totals->oversubscribed_ns, totals->recorded_ns));
    report_add_fact(report, "Ready", "%.3f s that threads waited for a CPU",
                    units_seconds(activity->ready_ns));
    report_add_fact(report, "Blocked",
                    "%.3f s in %" PRIu64
                    " waits; the cause of %.1f%% is estimated, of %.1f%% unknown",
                    units_seconds(waits->wait_ns), waits->count,
                    report_percent(waits->estimated_ns, waits->wait_ns),
                    report_percent(waits->unknown_ns, waits->wait_ns));
    concurrency_tabulate(totals, report_add_section(report, "Time by cores in use")->table =
                                     report_create());
}

/* Takes the table. */
static void tell_table(struct report *report, const char *title, struct report *table)
{
    if (table->rows.count)
        report_add_section(report, title)->table = table;
    else
        report_destroy(table);
}

static struct error *tell(struct teller *teller)
{
    const struct profile *profile = teller->profile;
    struct report *report = teller->report;
    tell_concurrency(teller);
    CLEANUP(report_cleanup) struct report *table = report_create();
    TRY(serial_tabulate(profile, teller->query, &teller->activity, TOP_COUNT, table));
    tell_table(report, "Longest serial stretches", TAKE(table));
    tell_table(report, "Top functions in serial time", TAKE(teller->serial_functions));
    TRY(query_run_beside(profile, teller->query, &waits_view, NULL, TOP_COUNT, &table));
    tell_table(report, "Top waits", TAKE(table));
    TRY(query_run_beside(profile, teller->query, &locks_view, NULL, TOP_COUNT, &table));
    tell_table(report, "Most contended mutexes", TAKE(table));
    return NULL;
}

struct error *threading_summary_add(const struct profile *profile, const struct query *query,
                                    struct report *report)
{
    if (!wait_rows_exist(profile))
        return NULL;
    CLEANUP(teller_release)
    struct teller teller = {.profile = profile, .query = query, .report = report};
    TRY(activity_find(profile, query, report, &teller.activity));
    teller.totals = activity_total(&teller.activity);
    TRY(find_serial_functions(&teller));
    add_rows(&teller);
    wait_rows_warn(profile, report);
    wait_doubts_warn(&teller.activity.waits, report);
    warn_of_ready_time(&teller);
    return query->is_for_reading ? tell(&teller) : NULL;
}
