/* task_tree_view.c: tasks under the tasks and groups that they are nested in, or name as parents.
 */
#include "base/key_sort.h"
#include "base/memory.h"
#include "query/annotations/task_totals.h"
#include "query/view.h"

enum {
    DEPTH,
    TASK,
    DOMAIN_NAME,
    COUNT,
    TOTAL
};

static const struct column columns[] = {
    {"depth", "Depth", STYLE_NUMBER, COLUMN_DATA_ONLY, "0 for a task without a parent"},
    {"task", "Task", STYLE_FUNCTION, 0, "A group has no count, and the total of its children"},
    {"domain", "Domain", STYLE_TEXT, COLUMN_OPTIONAL, "The task's domain"},
    TASK_TOTAL_COLUMNS,
    {"kind", "Kind", STYLE_TEXT, COLUMN_DATA_ONLY, "task, event, region or group"},
    {0},
};

static uint32_t lineage_of(void *context, const struct annotation *task)
{
    (void)context;
    return task->lineage;
}

/* Adds a row for each lineage that has tasks in or below it, with the lineage in place of its
 * depth. Groups, and parents that the query dropped, have only the total of their children. */
static void add_rows(const struct annotation_scan *scan, struct task_totals *totals,
                     struct report *report)
{
    const struct task_types *types = &scan->types;
    size_t kind_column = report_find_column(report, "kind");
    VEC_EXTEND(&totals->list, types->lineages.count);
    CLEANUP(memory_cleanup) struct cell *sums = memory_alloc(types->lineages.count, sizeof *sums);
    for (uint32_t id = types->lineages.count - 1; id > 0; id--) {
        struct task_total *total = &totals->list.items[id];
        if (total->durations.count == 0 && sums[id].type == CELL_EMPTY)
            continue;
        const struct task_type_row *type = task_types_row(types, id);
        struct report_row *row = report_add_row(report);
        row->depth = id;
        row->cells[TASK] = cell_text(task_types_name(types, id));
        row->cells[DOMAIN_NAME] = annotation_text_cell(scan->blocks.profile, type->domain);
        row->cells[kind_column] = cell_text(task_kind_name(type->kind));
        if (type->kind != TASK_KIND_TASK && type->kind != TASK_KIND_OVERLAPPED)
            report->columns.items[kind_column].flags = 0;
        if (total->durations.count > 0)
            task_total_fill(total, row->cells + COUNT);
        else
            row->cells[TOTAL] = sums[id];
        struct cell *sum = &sums[types->lineages.items[id].parent];
        *sum = cell_duration((uint64_t)sum->integer + row->cells[TOTAL].integer);
    }
}

struct tie {
    uint64_t key;
    struct report_row row;
};

/* Of siblings that the order cannot tell apart, those without children come first, and then those
 * that the scan met later. */
static void break_ties(const struct task_types *types, struct report *report)
{
    CLEANUP(vec_release) VEC(struct tie) ties = {0};
    VEC_EACH(row, &report->rows)
        VEC_PUSH(&ties, (struct tie){0 - types->lineages.items[row->depth].parent_rank, *row});
    VEC_SORT_BY_KEY(&ties);
    for (size_t i = 0; i < ties.count; i++)
        report->rows.items[i] = ties.items[i].row;
}

struct family {
    struct report_row row;
    uint32_t first_child, next_sibling;
};

/* Puts each row before its children. Siblings keep their order. */
static void arrange(const struct task_types *types, struct report *report)
{
    const struct lineage *lineages = types->lineages.items;
    CLEANUP(memory_cleanup)
    struct family *nodes = memory_alloc(types->lineages.count, sizeof *nodes);
    for (size_t i = report->rows.count; i-- > 0;) {
        uint32_t id = report->rows.items[i].depth;
        nodes[id].row = report->rows.items[i];
        nodes[id].next_sibling = nodes[lineages[id].parent].first_child;
        nodes[lineages[id].parent].first_child = id;
    }
    uint32_t id = nodes[0].first_child;
    VEC_EACH(row, &report->rows) {
        *row = nodes[id].row;
        row->depth = lineages[id].depth - 1;
        row->cells[DEPTH] = cell_integer(row->depth);
        uint32_t next = nodes[id].first_child;
        for (; id && !next; id = lineages[id].parent)
            next = nodes[id].next_sibling;
        id = next;
    }
}

static struct error *run(const struct profile *profile, const struct query *query,
                         struct report *report)
{
    report->is_tree = true;
    report_add_columns(report, columns);
    struct report_order order;
    TRY(report_parse_order(report, query->sort ? query->sort : "total_s", &order));
    CLEANUP(annotation_scan_release) struct annotation_scan scan = {0};
    TRY(annotation_scan_start(profile, query, TABLE_TASKS, SCAN_WITH_INDEX, report, &scan));
    CLEANUP(task_totals_release) struct task_totals totals = {0};
    task_totals_collect(&scan, (struct task_classifier){.classify = lineage_of}, &totals);
    add_rows(&scan, &totals, report);
    break_ties(&scan.types, report);
    report_sort(report, order);
    arrange(&scan.types, report);
    return NULL;
}

const struct view task_tree_view = {
    .name = "task-tree",
    .summary = "Tasks as a tree, by nesting, parent and group",
    .columns = columns,
    .sorts_itself = true,
    .lists_annotations = true,
    .counts = {.self = "cpu_s"},
    .run = run,
};
