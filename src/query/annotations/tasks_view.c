/* tasks_view.c: the statistics of tasks, one row for each group. */
#include "query/annotations/annotation_facts.h"
#include "query/annotations/task_totals.h"
#include "query/grouping.h"
#include "query/listing.h"
#include "query/view.h"

enum {
    TREE_ROW_COUNT = 40,
    SLOWEST_ROW_COUNT = 10,
    /* Each section reads the tasks again, which a reader should not have to wait for. */
    SECTIONS_TASK_LIMIT = 3000000
};

static const struct column columns[] = {
    {"KEY...", NULL, STYLE_TEXT, COLUMN_GROUP_KEYS, NULL},
    TASK_TOTAL_COLUMNS,
    {0},
};

static uint32_t context_of(void *grouping, const struct annotation *task)
{
    return grouping_annotation_context(grouping, task);
}

/* An event and a task of one name stay apart. */
static struct error *keep_kinds_apart(const struct annotation_scan *scan, struct grouping *out)
{
    const struct profile *profile = scan->blocks.profile;
    for (size_t i = 0; i < out->count; i++) {
        if (out->uses[i].key == &task_key || out->uses[i].key == &own_task_key)
            TRY(grouping_add_needed(out, "kind"));
    }
    grouping_add_columns(out, columns, scan->report);
    bool has_other_kinds = false;
    for (uint32_t type = profile_count(profile, TABLE_TASK_TYPES); type > 0; type--)
        has_other_kinds |= scan->types.rows[type].kind == TASK_KIND_EVENT ||
                           scan->types.rows[type].kind == TASK_KIND_REGION;
    if (out->count > out->asked_count && !has_other_kinds)
        scan->report->columns.items[out->columns[out->asked_count]].flags |= COLUMN_DATA_ONLY;
    return NULL;
}

static struct error *add_rows(const struct profile *profile, const struct query *query,
                              struct report *report)
{
    CLEANUP(annotation_scan_release) struct annotation_scan scan = {0};
    TRY(annotation_scan_start(profile, query, TABLE_TASKS, 0, report, &scan));
    CLEANUP(grouping_release) struct grouping grouping = {0};
    TRY(annotation_scan_start_grouping(&scan, &grouping));
    TRY(keep_kinds_apart(&scan, &grouping));
    struct listing listing;
    TRY(listing_start(query, "total_s", LISTING_READING_LIMIT, report, &listing));

    CLEANUP(task_totals_release) struct task_totals totals = {0};
    task_totals_collect(
        &scan, (struct task_classifier){context_of, &grouping, grouping.uses, grouping.count},
        &totals);
    for (uint32_t context = 1; context < totals.list.count; context++) {
        if (totals.list.items[context].durations.count == 0)
            continue;
        grouping_fill(&grouping, context, 0, listing.cells);
        task_total_fill(&totals.list.items[context], listing.cells + grouping.asked_count);
        listing_add(&listing);
    }
    listing_finish(&listing);
    return NULL;
}

static bool has_depth(const struct report *tree)
{
    VEC_EACH(row, &tree->rows) {
        if (row->depth > 0)
            return true;
    }
    return false;
}

static struct error *add_sections(const struct profile *profile, const struct query *query,
                                  struct report *report)
{
    if (annotation_facts_row_count(profile, TABLE_TASKS) > SECTIONS_TASK_LIMIT) {
        report_note(report, "The views task-tree and instances show the tree and the slowest.");
        return NULL;
    }
    CLEANUP(report_cleanup) struct report *tree = NULL;
    TRY(query_run_beside(profile, query, &task_tree_view, NULL, TREE_ROW_COUNT + 1, &tree));
    if (has_depth(tree)) {
        bool is_cut = tree->rows.count > TREE_ROW_COUNT;
        report_add_section(report, is_cut
                                       ? "The start of the tree; the view task-tree has all of it"
                                       : "By nesting, parent and group")
            ->table = TAKE(tree);
    }
    struct report *slowest = NULL;
    TRY(query_run_beside(profile, query, &instances_view, NULL, SLOWEST_ROW_COUNT, &slowest));
    report_add_section(report, "Slowest instances")->table = slowest;
    return NULL;
}

static struct error *run(const struct profile *profile, const struct query *query,
                         struct report *report)
{
    TRY(add_rows(profile, query, report));
    if (!query->is_for_reading || query->group_by || query->has_limit || report->rows.count == 0)
        return NULL;
    return add_sections(profile, query, report);
}

const struct view tasks_view = {
    .name = "tasks",
    .summary = "How often each task, event and region ran, and for how long",
    .default_keys = "task,domain",
    .columns = columns,
    .sorts_itself = true,
    .lists_annotations = true,
    .counts = {.self = "cpu_s"},
    .run = run,
};
