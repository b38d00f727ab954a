/* summary_view.c: puts the summary together, in its long and its short form. */
#include "base/units.h"
#include "query/annotations/annotation_summary.h"
#include "query/events/event_summary.h"
#include "query/hazards/summary.h"
#include "query/job/job_facts.h"
#include "query/summary/short_summary.h"
#include "query/summary/state.h"
#include "query/view.h"
#include "query/waits/threading_summary.h"

enum {
    TOP_COUNT = 10,
    SHORT_TOP_COUNT = 5,
};

static const struct column columns[] = {
    {"name", "Name", STYLE_TEXT, 0, "elapsed_s, cpu_s, samples, lost_samples, complete and others"},
    {"value", "Value", STYLE_TEXT, 0, "A number, or text"},
    {0},
};

static struct error *run(const struct profile *profile, const struct query *query,
                         struct report *report)
{
    CLEANUP(summary_release) struct summary summary = {0};
    bool is_verified = trust_look_for_damage(profile);
    TRY(summary_start(profile, query, report, &summary));
    summary.is_verified = is_verified;
    report_add_columns(report, columns);
    summary_add_totals(&summary);
    annotation_summary_add_rows(profile, report);
    TRY(hazard_summary_add_rows(profile, query, report));
    job_facts_add_rows(&summary.selection, summary.mpi_ns, report);
    if (!query->is_for_reading) {
        TRY(threading_summary_add(profile, query, report));
        summary_add_last_rows(&summary);
        return NULL;
    }
    summary_tell_run(&summary);
    job_facts_tell(&summary.selection, summary.mpi_ns, report);
    TRY(summary_tell_top_functions(&summary, "Top functions",
                                   query->has_limit ? query->limit : TOP_COUNT));
    TRY(summary_tell_top(&summary, TOP_PROGRAMS, "Top programs", SHORT_TOP_COUNT));
    TRY(hazard_summary_tell(profile, query, report));
    TRY(event_summary_tell(profile, query, report));
    TRY(threading_summary_add(profile, query, report));
    summary_add_last_rows(&summary);
    TRY(summary_tell_top(&summary, TOP_TASKS, "Top tasks, by CPU time", TOP_COUNT));
    TRY(annotation_summary_tell(profile, query, report));
    summary_tell_trust(&summary);
    summary_tell_next_commands(&summary);
    return NULL;
}

struct error *summary_run_short(const struct profile *profile, struct report **out)
{
    const struct query query = {.view = &summary_view, .is_for_reading = true};
    CLEANUP(report_cleanup) struct report *report = report_create();
    CLEANUP(summary_release) struct summary summary = {0};
    trust_warn_if_incomplete(profile, report);
    TRY(summary_start(profile, &query, report, &summary));
    report->title = arena_printf(&report->arena, "%s, %.3f s elapsed", report->title,
                                 units_seconds(trust_elapsed_ns(&summary.selection)));
    TRY(summary_tell_top_functions(&summary, NULL, SHORT_TOP_COUNT));
    TRY(hazard_summary_tell(profile, &query, report));
    report_add_section(report, NULL)->holds_warnings = true;
    summary_tell_next_commands_briefly(&summary);
    *out = TAKE(report);
    return NULL;
}

const struct view summary_view = {
    .name = "summary",
    .summary = "Totals, top functions, and how far to trust them",
    .columns = columns,
    .counts_cpu_time = true,
    .run = run,
};
