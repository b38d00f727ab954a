/* summary_view.c: the totals, the top functions, how far to trust them, and what to try next. */
#include <inttypes.h>

#include "base/shell_word.h"
#include "base/units.h"
#include "query/annotation_summary.h"
#include "query/events/event_list.h"
#include "query/events/event_summary.h"
#include "query/hazards/evidence.h"
#include "query/hazards/summary.h"
#include "query/hotspots.h"
#include "query/job/job_facts.h"
#include "query/job/mpi_time.h"
#include "query/summary.h"
#include "query/trust.h"
#include "query/view.h"
#include "query/waits/threading_summary.h"
#include "query/waits/wait_rows.h"

enum {
    TOP_COUNT = 10,
    SHORT_TOP_COUNT = 5,
    TYPABLE_NAME_LIMIT_BYTES = 60
};

static const struct column columns[] = {
    {"name", "Name", STYLE_TEXT, 0, "elapsed_s, cpu_s, samples, lost_samples, complete and others"},
    {"value", "Value", STYLE_TEXT, 0, "A number, or text"},
    {0},
};

struct summary {
    const struct profile *profile;
    const struct query *asked;
    struct query query; /* The same, but for CPU time whichever event ranks the functions. */
    struct selection selection;
    struct doubts doubts;
    struct report *report;
    const struct store_reader *first_part;
    size_t part_count;
    size_t thread_count, process_count;
    uint64_t class_ns[TIME_CLASS_COUNT];
    const char *hottest; /* A function that is worth a closer look, or NULL. */
};

static void summary_release(struct summary *summary)
{
    selection_release(&summary->selection);
}

static const char *property(const struct summary *summary, enum property name)
{
    return store_reader_property(summary->first_part, name);
}

static uint64_t first_statistic(const struct summary *summary, enum statistic name)
{
    return store_reader_statistic(summary->first_part, name);
}

/* An exec starts new rows, so the system's ids are counted, in each part. */
static void count_threads(struct summary *summary)
{
    const struct profile *profile = summary->profile;
    const struct thread_row *threads = profile_rows(profile, TABLE_THREADS);
    const struct process_row *processes = profile_rows(profile, TABLE_PROCESSES);
    CLEANUP(id_map_release) struct id_map tids = {0};
    CLEANUP(id_map_release) struct id_map pids = {0};
    for (uint32_t id = profile_count(profile, TABLE_THREADS); id > 0; id--) {
        uint32_t part = profile_part_of(profile, TABLE_THREADS, id)->id_bases[TABLE_THREADS];
        id_map_intern(&tids, id_map_pair(part, threads[id].tid));
        id_map_intern(&pids, id_map_pair(part, processes[threads[id].process].pid));
    }
    summary->thread_count = tids.count;
    summary->process_count = pids.count;
}

static struct error *summary_start(const struct profile *profile, const struct query *query,
                                   struct report *report, struct summary *out)
{
    *out = (struct summary){.profile = profile, .asked = query, .query = *query, .report = report};
    out->query.event = NULL;
    out->first_part = profile_parts(profile, &out->part_count)->reader;
    TRY(selection_make(profile, &out->query, NULL, report, &out->selection));
    out->doubts = trust_assess(&out->selection, &report->arena);
    trust_warn_of_recording(&out->selection, &out->doubts, report);
    count_threads(out);
    struct event_list events = event_list_of(profile, &report->arena);
    event_list_warn(&events, report);
    if (out->selection.lacks_time && !query->is_for_reading)
        report_warn(report, "No clock was sampled, so the CPU times are 0 and mean nothing; the "
                            "events view has the counts.");
    VEC_EACH(bundle, &out->selection.bundles)
        out->class_ns[bundle->time_class] += bundle->time_ns;
    report->is_told_in_sections = true;
    return NULL;
}

/* The system gives its account only of a command that has exited. */
static struct cell account_cell(const struct profile *profile, enum statistic statistic)
{
    bool is_known = profile_statistic(profile, STATISTIC_USER_NS) ||
                    profile_statistic(profile, STATISTIC_SYSTEM_NS);
    return is_known ? cell_duration(profile_statistic(profile, statistic)) : (struct cell){0};
}

static void add_rows(const struct summary *summary)
{
    const struct profile *profile = summary->profile;
    const struct selection *selection = &summary->selection;
    const struct {
        const char *name;
        struct cell value;
    } rows[] = {
        {"elapsed_s", cell_duration(trust_elapsed_ns(selection))},
        {"cpu_s", cell_duration(selection->time_ns)},
        {"samples", cell_integer(selection->sample_count + selection->other_sample_count)},
        {"lost_samples", cell_integer(profile_statistic(profile, STATISTIC_LOST_SAMPLES))},
        {"broken_stacks", cell_integer(summary->doubts.broken_count)},
        {"lost_annotations", cell_integer(profile_statistic(profile, STATISTIC_LOST_ANNOTATIONS))},
        {"collector", cell_text(property(summary, PROPERTY_COLLECTOR))},
        {"complete", cell_text(trust_is_complete(selection) ? "yes" : "no")},
        {"stitched_stacks", cell_integer(summary->doubts.stitched_count)},
        {"lost_records", cell_integer(profile_statistic(profile, STATISTIC_LOST_RECORDS))},
        {"throttles", cell_integer(profile_statistic(profile, STATISTIC_THROTTLES))},
        {"margin_percent", cell_real(trust_margin_percent(selection->sample_count))},
        {"effective_s", cell_duration(summary->class_ns[TIME_EFFECTIVE])},
        {"spin_s", cell_duration(summary->class_ns[TIME_SPIN])},
        {"overhead_s", cell_duration(summary->class_ns[TIME_OVERHEAD])},
        {"kernel_s", cell_duration(summary->doubts.kernel_ns)},
        {"unsampled_s", cell_duration(summary->doubts.unsampled_ns)},
        {"user_s", account_cell(profile, STATISTIC_USER_NS)},
        {"system_s", account_cell(profile, STATISTIC_SYSTEM_NS)},
        {"recorder_cpu_s", cell_duration(profile_statistic(profile, STATISTIC_RECORDER_CPU_NS))},
        {"frequency_hz", cell_integer(first_statistic(summary, STATISTIC_FREQUENCY_HZ))},
        {"threads", cell_integer(summary->thread_count)},
        {"processes", cell_integer(summary->process_count)},
        {"exit_status", cell_integer(first_statistic(summary, STATISTIC_EXIT_STATUS))},
        {"command", cell_text(property(summary, PROPERTY_COMMAND))},
        {"attached", cell_text(property(summary, PROPERTY_ATTACHED))},
        {"host", cell_text(property(summary, PROPERTY_HOST))},
        {"unsupported_records",
         cell_integer(profile_statistic(profile, STATISTIC_UNSUPPORTED_RECORDS))},
    };
    report_add_columns(summary->report, columns);
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        report_add_pair(summary->report, rows[i].name, rows[i].value);
}

static void tell_run(struct summary *summary)
{
    uint64_t elapsed_ns = trust_elapsed_ns(&summary->selection);
    report_add_section(summary->report, NULL);
    const char *attached = property(summary, PROPERTY_ATTACHED);
    if (*property(summary, PROPERTY_COMMAND))
        report_add_fact(summary->report, "Command", "%s", property(summary, PROPERTY_COMMAND));
    if (*attached)
        report_add_fact(summary->report, "Attached to", "%s%s",
                        strcmp(attached, "system") ? "process " : "the whole ", attached);
    if (first_statistic(summary, STATISTIC_EXIT_STATUS))
        report_add_fact(summary->report, "Exit status", "%" PRIu64,
                        first_statistic(summary, STATISTIC_EXIT_STATUS));
    if (summary->part_count > 1)
        report_add_fact(summary->report, "Parts",
                        "%zu; the command and machine are those of the first", summary->part_count);
    if (*property(summary, PROPERTY_HOST)) /* An imported file may not say. */
        report_add_fact(summary->report, "Machine", "%s: %s, %" PRIu64 " CPUs, %s",
                        property(summary, PROPERTY_HOST), property(summary, PROPERTY_CPU_MODEL),
                        first_statistic(summary, STATISTIC_CPU_COUNT),
                        property(summary, PROPERTY_SYSTEM));
    if (first_statistic(summary, STATISTIC_FREQUENCY_HZ))
        report_add_fact(summary->report, "Collector", "%s, at %" PRIu64 " Hz",
                        property(summary, PROPERTY_COLLECTOR),
                        first_statistic(summary, STATISTIC_FREQUENCY_HZ));
    else
        report_add_fact(summary->report, "Collector", "%s", property(summary, PROPERTY_COLLECTOR));
    report_add_fact(summary->report, "Elapsed", "%.3f s", units_seconds(elapsed_ns));
    if (summary->selection.lacks_time) {
        report_add_fact(summary->report, "CPU time", "unknown, as no clock was sampled");
        return;
    }
    report_add_fact(summary->report, "CPU time",
                    "%.3f s, or %.2f cores, on %zu thread%s in %zu process%s",
                    units_seconds(summary->selection.time_ns),
                    report_percent(summary->selection.time_ns, elapsed_ns) / 100,
                    summary->thread_count, summary->thread_count == 1 ? "" : "s",
                    summary->process_count, summary->process_count == 1 ? "" : "es");
    const uint64_t *class_ns = summary->class_ns;
    if (class_ns[TIME_SPIN] || class_ns[TIME_OVERHEAD])
        report_add_fact(summary->report, "Of that",
                        "%.3f s effective, %.3f s spin, %.3f s overhead",
                        units_seconds(class_ns[TIME_EFFECTIVE]), units_seconds(class_ns[TIME_SPIN]),
                        units_seconds(class_ns[TIME_OVERHEAD]));
}

static bool is_empty(const struct summary *summary)
{
    const struct selection *selection = &summary->selection;
    return !selection->time_ns && !selection->sample_count && !selection->other_sample_count;
}

/* With CPU time alone, the summary's own selection serves. */
static struct error *find_top_functions(struct summary *summary, size_t limit, struct report **out)
{
    if (event_list_has_counts(summary->profile)) {
        TRY(query_run_beside(summary->profile, summary->asked, &hotspots_view, NULL, limit, out));
        (*out)->notes.count = (*out)->warnings.count = 0;
        return NULL;
    }
    struct report *table = *out = report_create();
    table->whole_ns = summary->selection.time_ns;
    struct query query = *summary->selection.query;
    query.view = &hotspots_view;
    CLEANUP(grouping_release) struct grouping grouping = {0};
    TRY(grouping_start(summary->profile, &query, NULL, table, &grouping));
    hotspots_tabulate(&summary->selection, &grouping, table);
    return NULL;
}

static struct error *tell_top_functions(struct summary *summary, const char *title, size_t limit)
{
    if (is_empty(summary))
        return NULL;
    struct report_section *section = report_add_section(summary->report, title);
    TRY(find_top_functions(summary, limit, &section->table));
    struct report *table = section->table;
    size_t name = report_find_column(table, "function"), self = 0, count = 0;
    while (!(table->columns.items[self].flags & COLUMN_BAR))
        self++;
    for (; count < MIN(table->rows.count, limit) && table->rows.items[count].cells[self].integer;
         count++) {
        const char *function = table->rows.items[count].cells[name].text;
        if (!summary->hottest && *function != '[' && strlen(function) <= TYPABLE_NAME_LIMIT_BYTES)
            summary->hottest = function;
    }
    table->rows.count = count;
    return NULL;
}

static void tell_trust(struct summary *summary)
{
    const struct doubts *doubts = &summary->doubts;
    uint64_t count = summary->selection.sample_count, time_ns = summary->selection.time_ns;
    report_add_section(summary->report, "How far to trust this")->holds_warnings = true;
    report_add_fact(summary->report, "Samples", "%" PRIu64 " taken, %" PRIu64 " lost",
                    count + summary->selection.other_sample_count,
                    profile_statistic(summary->profile, STATISTIC_LOST_SAMPLES));
    if (count == 0)
        return;
    report_add_fact(summary->report, "Margin",
                    "the error of a share is within %.1f points, 19 times in 20",
                    trust_margin_percent(count));
    report_add_fact(summary->report, "Stacks", "%.1f%% whole; %" PRIu64 " broken%s%s",
                    report_percent(count - doubts->broken_count, count), doubts->broken_count,
                    doubts->broken_count ? ", in " : "", doubts->broken_modules);
    if (doubts->stitched_count)
        report_add_fact(summary->report, "Stitched",
                        "%" PRIu64
                        " stacks (%.1f%%) were deeper than the copy, and were completed from "
                        "the thread's memory or its previous stack",
                        doubts->stitched_count, report_percent(doubts->stitched_count, count));
    if (doubts->kernel_ns)
        report_add_fact(
            summary->report, "[kernel]", "%.3f s (%.1f%%): system time, which could not be sampled",
            units_seconds(doubts->kernel_ns), report_percent(doubts->kernel_ns, time_ns));
    if (doubts->unsampled_ns)
        report_add_fact(
            summary->report, "[unsampled]", "%.3f s (%.1f%%): other time that no sample stands for",
            units_seconds(doubts->unsampled_ns), report_percent(doubts->unsampled_ns, time_ns));
}

static void suggest(struct summary *summary, const char *view, const char *option,
                    const char *value)
{
    CLEANUP(text_release) struct text command = {0};
    text_printf(&command, "hotspur report %s %s", view, profile_name(summary->profile));
    if (option) {
        text_printf(&command, " %s ", option);
        shell_word_append(&command, value);
    }
    report_add_fact(summary->report, NULL, "%s", text_string(&command))->is_command = true;
}

static void tell_next_commands(struct summary *summary)
{
    if (is_empty(summary))
        return;
    report_add_section(summary->report, "Next");
    if (evidence_was_recorded(summary->profile)) {
        suggest(summary, "hazards", NULL, NULL);
        suggest(summary, "strides", NULL, NULL);
    }
    if (job_facts_of(summary->profile)->rank_count > 1)
        suggest(summary, "ranks", NULL, NULL);
    suggest(summary, "bottom-up", NULL, NULL);
    suggest(summary, "top-down", NULL, NULL);
    if (wait_rows_exist(summary->profile)) {
        suggest(summary, "top-down", "--time", "wall");
        suggest(summary, "threads", NULL, NULL);
        suggest(summary, "waits", NULL, NULL);
        suggest(summary, "locks", NULL, NULL);
    }
    if (summary->thread_count > 1)
        suggest(summary, "hotspots", "--group-by",
                summary->process_count > 1 ? "process" : "thread");
    for (const struct view *const *view = views; *view && summary->hottest; view++) {
        if ((*view)->needs_function)
            suggest(summary, (*view)->name, "--function", summary->hottest);
    }
    for (const struct view **view = event_summary_views(summary->profile, &summary->report->arena);
         *view; view++)
        suggest(summary, (*view)->name, NULL, NULL);
    for (const struct view **view =
             annotation_summary_views(summary->profile, &summary->report->arena);
         *view; view++)
        suggest(summary, (*view)->name, NULL, NULL);
}

static struct error *run(const struct profile *profile, const struct query *query,
                         struct report *report)
{
    CLEANUP(summary_release) struct summary summary = {0};
    TRY(summary_start(profile, query, report, &summary));
    add_rows(&summary);
    annotation_summary_add_rows(profile, report);
    TRY(hazard_summary_add_rows(profile, query, report));
    uint64_t mpi_ns = mpi_time_of_selection(&summary.selection);
    job_facts_add_rows(&summary.selection, mpi_ns, report);
    if (!query->is_for_reading)
        return threading_summary_add(profile, query, report);
    tell_run(&summary);
    job_facts_tell(&summary.selection, mpi_ns, report);
    TRY(tell_top_functions(&summary, "Top functions", query->has_limit ? query->limit : TOP_COUNT));
    TRY(hazard_summary_tell(profile, query, report));
    TRY(event_summary_tell(profile, query, report));
    TRY(threading_summary_add(profile, query, report));
    TRY(annotation_summary_tell(profile, query, report));
    tell_trust(&summary);
    tell_next_commands(&summary);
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
    TRY(tell_top_functions(&summary, NULL, SHORT_TOP_COUNT));
    TRY(hazard_summary_tell(profile, &query, report));
    report_add_section(report, NULL)->holds_warnings = true;
    report_add_section(report, NULL);
    report_add_fact(report, "Next:", "hotspur report %s%s", summary.hottest ? "bottom-up " : "",
                    profile_name(profile))
        ->is_command = true;
    if (evidence_was_recorded(profile))
        report_add_fact(report, "", "hotspur report hazards %s", profile_name(profile))
            ->is_command = true;
    const struct view *counted = *event_summary_views(profile, &report->arena);
    if (counted)
        report_add_fact(report, "", "hotspur report %s %s", counted->name, profile_name(profile))
            ->is_command = true;
    if (wait_rows_exist(profile))
        report_add_fact(report, "", "hotspur report waits %s", profile_name(profile))->is_command =
            true;
    const struct view *annotated = *annotation_summary_views(profile, &report->arena);
    if (annotated)
        report_add_fact(report, "", "hotspur report %s %s", annotated->name, profile_name(profile))
            ->is_command = true;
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
