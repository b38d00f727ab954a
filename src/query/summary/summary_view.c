/* summary_view.c: puts the summary together, in its long and its short form. */
#include "base/units.h"
#include "query/annotations/annotation_summary.h"
#include "query/events/event_list.h"
#include "query/events/event_summary.h"
#include "query/hazards/summary.h"
#include "query/hotspots.h"
#include "query/job/job_facts.h"
#include "query/job/mpi_time.h"
#include "query/summary/short_summary.h"
#include "query/summary/state.h"
#include "query/view.h"
#include "query/waits/threading_summary.h"

enum {
    TOP_COUNT = 10,
    SHORT_TOP_COUNT = 5,
    MANY_PROCESSES_COUNT = 8,
    TYPABLE_NAME_LIMIT_BYTES = 60
};

static const struct column columns[] = {
    {"name", "Name", STYLE_TEXT, 0, "elapsed_s, cpu_s, samples, lost_samples, complete and others"},
    {"value", "Value", STYLE_TEXT, 0, "A number, or text"},
    {0},
};

static void summary_release(struct summary *summary)
{
    selection_release(&summary->selection);
}

/* An exec starts new rows at once, under the same ids. An id that comes back later was reused. */
static bool is_reused(uint64_t earlier_end_ns, uint64_t start_ns)
{
    return earlier_end_ns && start_ns > earlier_end_ns + NS_PER_MS;
}

static void count_threads(struct summary *summary)
{
    const struct profile *profile = summary->profile;
    const struct thread_row *threads = profile_rows(profile, TABLE_THREADS);
    const struct process_row *processes = profile_rows(profile, TABLE_PROCESSES);
    /* The latest row of each of the system's ids, in each part. */
    CLEANUP(id_map_release) struct id_map by_tid = {0};
    CLEANUP(id_map_release) struct id_map by_pid = {0};
    bool has_other_name = false;
    for (uint32_t id = 1; id <= profile_count(profile, TABLE_THREADS); id++) {
        uint32_t part = profile_part_of(profile, TABLE_THREADS, id)->id_bases[TABLE_THREADS];
        const struct process_row *process = &processes[threads[id].process];
        uint64_t tid = id_map_pair(part, threads[id].tid), pid = id_map_pair(part, process->pid);
        uint32_t same_tid = id_map_get(&by_tid, tid), same_pid = id_map_get(&by_pid, pid);
        summary->thread_count +=
            !same_tid || is_reused(threads[same_tid].end_ns, threads[id].start_ns);
        summary->process_count +=
            !same_pid || is_reused(processes[threads[same_pid].process].end_ns, process->start_ns);
        id_map_put(&by_tid, tid, id);
        id_map_put(&by_pid, pid, id);
        has_other_name |= strcmp(process->name, processes[threads[1].process].name) != 0;
    }
    summary->has_programs = has_other_name && summary->process_count >= MANY_PROCESSES_COUNT;
}

static struct error *summary_start(const struct profile *profile, const struct query *query,
                                   struct report *report, struct summary *out)
{
    *out = (struct summary){.profile = profile, .asked = query, .query = *query, .report = report};
    out->query.event = NULL;
    out->first_part = profile_parts(profile, &out->part_count)->reader;
    TRY(selection_make(profile, &out->query, NULL, report, &out->selection));
    trust_warn_of_recording(&out->selection, report);
    count_threads(out);
    summary_find_scripts(out);
    struct event_list events = event_list_of(profile, &report->arena);
    event_list_warn(&events, report);
    if (out->selection.lacks_time && !query->is_for_reading)
        report_warn(report, "No clock was sampled, so the CPU times are 0 and mean nothing; the "
                            "events view has the counts.");
    report->is_told_in_sections = true;
    return NULL;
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
    hotspots_tabulate(&summary->selection, &grouping, limit, table);
    return NULL;
}

static struct error *tell_top_functions(struct summary *summary, const char *title, size_t limit)
{
    if (summary_is_empty(summary))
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

/* In a build, most time is in short processes, whose functions no sample may show. */
static struct error *tell_top_programs(struct summary *summary)
{
    if (!summary->has_programs || summary_is_empty(summary))
        return NULL;
    struct report **table = &report_add_section(summary->report, "Top programs")->table;
    TRY(query_run_beside(summary->profile, summary->asked, &hotspots_view, "program",
                         SHORT_TOP_COUNT, table));
    (*table)->notes.count = (*table)->warnings.count = 0;
    return NULL;
}

static struct error *run(const struct profile *profile, const struct query *query,
                         struct report *report)
{
    CLEANUP(summary_release) struct summary summary = {0};
    TRY(summary_start(profile, query, report, &summary));
    report_add_columns(report, columns);
    summary_add_totals(&summary);
    annotation_summary_add_rows(profile, report);
    TRY(hazard_summary_add_rows(profile, query, report));
    uint64_t mpi_ns = mpi_time_of_selection(&summary.selection);
    job_facts_add_rows(&summary.selection, mpi_ns, report);
    if (!query->is_for_reading) {
        TRY(threading_summary_add(profile, query, report));
        summary_add_last_rows(&summary);
        return NULL;
    }
    summary_tell_run(&summary);
    job_facts_tell(&summary.selection, mpi_ns, report);
    TRY(tell_top_functions(&summary, "Top functions", query->has_limit ? query->limit : TOP_COUNT));
    TRY(tell_top_programs(&summary));
    TRY(hazard_summary_tell(profile, query, report));
    TRY(event_summary_tell(profile, query, report));
    TRY(threading_summary_add(profile, query, report));
    summary_add_last_rows(&summary);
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
    TRY(tell_top_functions(&summary, NULL, SHORT_TOP_COUNT));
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
