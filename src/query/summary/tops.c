/* tops.c: the summary's lists of the functions, programs and tasks that took most CPU time. */
#include "query/annotations/annotation_summary.h"
#include "query/events/event_list.h"
#include "query/summary/state.h"
#include "query/view.h"

enum {
    TYPABLE_NAME_LIMIT_BYTES = 60
};

static const struct key *const list_keys[TOP_LIST_COUNT][HOTSPOTS_NAME_LIMIT] = {
    [TOP_FUNCTIONS] = {&function_key, &module_key},
    [TOP_PROGRAMS] = {&program_key},
    [TOP_TASKS] = {&task_key, &domain_key},
};

bool summary_has_top(const struct summary *summary, enum top_list list)
{
    if (list == TOP_TASKS)
        return annotation_summary_leaves_tasks(summary->profile, summary->asked);
    /* In a build, most time is in short processes, whose functions no sample may show. */
    return !summary_is_empty(summary) && (list == TOP_FUNCTIONS || summary->has_programs);
}

static struct error *ask_beside(const struct summary *summary, enum top_list list, size_t limit,
                                struct report **out)
{
    const struct key *const *names = list_keys[list];
    const char *group_by = arena_printf(&summary->report->arena, "%s%s%s", names[0]->column.id,
                                        names[1] ? "," : "", names[1] ? names[1]->column.id : "");
    TRY(query_run_beside(summary->profile, summary->asked, &hotspots_view, group_by, limit, out));
    (*out)->notes.count = (*out)->warnings.count = 0;
    return NULL;
}

struct error *summary_find_top(const struct summary *summary, enum top_list list, size_t limit,
                               struct report **out)
{
    /* For functions and CPU time alone, the summary's own selection serves. */
    if (!summary->is_from_digest &&
        (list != TOP_FUNCTIONS || event_list_has_counts(summary->profile)))
        return ask_beside(summary, list, limit, out);
    struct report *table = *out = report_create();
    table->whole_ns = summary->selection.time_ns;
    if (summary->is_from_digest) {
        hotspots_tabulate_named(list_keys[list], summary->stored_tops[list].items,
                                MIN(summary->stored_tops[list].count, limit), table);
        return NULL;
    }
    struct query query = *summary->selection.query;
    query.view = &hotspots_view;
    CLEANUP(grouping_release) struct grouping grouping = {0};
    TRY(grouping_start(summary->profile, &query, NULL, table, &grouping));
    hotspots_tabulate(&summary->selection, &grouping, limit, table);
    return NULL;
}

struct error *summary_tell_top(const struct summary *summary, enum top_list list, const char *title,
                               size_t limit)
{
    if (!summary_has_top(summary, list))
        return NULL;
    return summary_find_top(summary, list, limit,
                            &report_add_section(summary->report, title)->table);
}

struct error *summary_tell_top_functions(struct summary *summary, const char *title, size_t limit)
{
    if (!summary_has_top(summary, TOP_FUNCTIONS))
        return NULL;
    struct report_section *section = report_add_section(summary->report, title);
    TRY(summary_find_top(summary, TOP_FUNCTIONS, limit, &section->table));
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
