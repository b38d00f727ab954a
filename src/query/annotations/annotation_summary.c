#include "query/annotations/annotation_summary.h"

#include <inttypes.h>

#include "query/annotations/annotation_facts.h"
#include "query/annotations/frame_statistics.h"
#include "query/view.h"

enum {
    TOP_TASK_COUNT = 10,
    TOP_DOMAIN_COUNT = 3,
    /* Beyond this, the summary goes by samples, which know their tasks. */
    READ_ROW_LIMIT = 500000
};

static const struct {
    enum table table;
    const char *name, *noun;
    const struct view *view;
} kinds[] = {
    {TABLE_TASKS, "tasks", "task", &tasks_view},
    {TABLE_FRAMES, "frames", "frame", &hitches_view},
    {TABLE_MARKERS, "markers", "marker", &markers_view},
    {TABLE_COUNTER_VALUES, "counter_values", "counter value", &counters_view},
    {TABLE_METADATA, "metadata_values", "metadata value", &metadata_view},
    {TABLE_RELATIONS, "relations", "relation", &relations_view},
};

void annotation_summary_add_rows(const struct profile *profile, struct report *report)
{
    static const enum statistic counts[] = {STATISTIC_STRAY_ENDS, STATISTIC_UNENDED_TASKS,
                                            STATISTIC_NULL_HANDLES, STATISTIC_CUT_TEXTS};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        report_add_pair(report, kinds[i].name,
                        cell_integer(annotation_facts_row_count(profile, kinds[i].table)));
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        report_add_pair(report, schema_statistic_names[counts[i]],
                        cell_integer(profile_statistic(profile, counts[i])));
    report_add_pair(report, "paused_s",
                    cell_duration(profile_statistic(profile, STATISTIC_PAUSED_NS)));
    report_add_pair(report, "unsupported_calls",
                    cell_integer(annotation_facts_unserved_count(profile)));
    report_add_pair(report, "unsupported_names",
                    cell_text(annotation_facts_unserved_list(profile, &report->arena)));
}

static void tell_counts(const struct profile *profile, struct report *report)
{
    CLEANUP(text_release) struct text list = {0};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        uint64_t count = annotation_facts_row_count(profile, kinds[i].table);
        if (count)
            text_printf(&list, "%s%" PRIu64 " %s%s", list.length ? ", " : "", count, kinds[i].noun,
                        count == 1 ? "" : "s");
    }
    if (list.length == 0)
        return;
    struct report_section *section = report_add_section(report, "Annotations, in the whole result");
    VEC_PUSH(&section->facts,
             (struct report_fact){.text = arena_copy_string(&report->arena, text_string(&list))});
}

bool annotation_summary_leaves_tasks(const struct profile *profile, const struct query *query)
{
    uint64_t count = annotation_facts_row_count(profile, TABLE_TASKS);
    /* Filters may test what only samples have. */
    return count > READ_ROW_LIMIT ||
           (count > 0 && (query->filters.count || query->under.count || query->function));
}

static struct error *tell_top_tasks(const struct profile *profile, const struct query *query,
                                    struct report *report)
{
    if (annotation_facts_row_count(profile, TABLE_TASKS) == 0 ||
        annotation_summary_leaves_tasks(profile, query))
        return NULL;
    return query_run_beside(profile, query, &tasks_view, NULL, TOP_TASK_COUNT,
                            &report_add_section(report, "Top tasks")->table);
}

static void tell_frames(const struct profile *profile, struct report *report)
{
    if (annotation_facts_row_count(profile, TABLE_FRAMES) > READ_ROW_LIMIT)
        return;
    CLEANUP(frame_statistics_release) struct frame_statistics statistics = {0};
    CLEANUP(profile_scan_release)
    struct profile_scan scan = {.profile = profile,
                                .table = TABLE_FRAMES,
                                .to_ns = UINT64_MAX,
                                .columns = FRAME_STATISTICS_COLUMNS};
    while (profile_scan_next(&scan)) {
        for (size_t i = 0; i < scan.row_count; i++)
            frame_statistics_add(&statistics, profile, (const struct frame_row *)scan.rows + i);
    }
    frame_statistics_tell(&statistics, "Frames, in the whole result", TOP_DOMAIN_COUNT, report);
}

struct error *annotation_summary_tell(const struct profile *profile, const struct query *query,
                                      struct report *report)
{
    TRY(tell_top_tasks(profile, query, report));
    tell_counts(profile, report);
    tell_frames(profile, report);
    return NULL;
}

const struct view **annotation_summary_views(const struct profile *profile, struct arena *arena)
{
    const struct view **found = ARENA_ARRAY(arena, const struct view *, COUNT_OF(kinds) + 1);
    for (size_t i = 0, count = 0; i < COUNT_OF(kinds); i++) {
        if (annotation_facts_row_count(profile, kinds[i].table))
            found[count++] = kinds[i].view;
    }
    return found;
}
