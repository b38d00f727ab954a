/* hotspots_view.c: one row for each group, with its self and total time. */
#include "base/memory.h"
#include "query/call_tree.h"
#include "query/hotspots.h"
#include "query/small_rows.h"
#include "query/view.h"

enum {
    CLASS_FLAGS = COLUMN_OPTIONAL | COLUMN_BLANK_ZERO
};

static const struct column columns[] = {
    {"KEY...", NULL, STYLE_TEXT, COLUMN_GROUP_KEYS, NULL},
    {"self_s", "Self", STYLE_SHARE, COLUMN_BAR, "CPU time in the innermost frame"},
    {"total_s", "Total", STYLE_SHARE, 0, "CPU time anywhere in the stack; recursion counts once"},
    {"samples", "Samples", STYLE_NUMBER, COLUMN_OPTIONAL, "Samples behind the self time"},
    {"effective_s", "Effective", STYLE_NUMBER, COLUMN_DATA_ONLY, "Self time spent on work"},
    {"spin_s", "Spin", STYLE_NUMBER, CLASS_FLAGS, "Self time spent in busy waiting"},
    {"overhead_s", "Overhead", STYLE_NUMBER, CLASS_FLAGS, "Self time spent in scheduling"},
    {0},
};

struct hotspot {
    uint32_t context, label, forms;
    uint64_t self_ns, total_ns, sample_count;
    uint64_t class_ns[TIME_CLASS_COUNT];
};

static int compare_hotspots(const void *left, const void *right)
{
    const struct hotspot *a = left, *b = right;
    if (a->self_ns != b->self_ns)
        return COMPARE(b->self_ns, a->self_ns);
    if (a->total_ns != b->total_ns)
        return COMPARE(b->total_ns, a->total_ns);
    return COMPARE(id_map_pair(a->context, a->label), id_map_pair(b->context, b->label));
}

/* The largest first. The caller frees them. */
static struct hotspot *find_hotspots(const struct selection *selection, struct grouping *grouping,
                                     size_t *count_out)
{
    CLEANUP(call_tree_release) struct call_tree tree = {0};
    call_tree_build(selection, call_labeller_of(grouping), &tree);
    CLEANUP(memory_cleanup) uint32_t *groups = call_tree_group(&tree, count_out);
    CLEANUP(memory_cleanup) uint64_t *totals_ns = call_tree_count_once(&tree, groups, *count_out);

    struct hotspot *hotspots = memory_alloc(*count_out, sizeof *hotspots);
    for (size_t id = 1; id < tree.nodes.count; id++) {
        if (!groups[id])
            continue;
        const struct call_node *node = &tree.nodes.items[id];
        struct hotspot *hotspot = &hotspots[groups[id] - 1];
        hotspot->context = node->context;
        hotspot->label = node->label;
        hotspot->forms |= node->forms;
        hotspot->total_ns += totals_ns[id];
    }
    for (size_t i = 0; i < selection->bundles.count; i++) {
        const struct bundle *bundle = &selection->bundles.items[i];
        struct hotspot *hotspot = &hotspots[groups[tree.leaves[i]] - 1];
        hotspot->self_ns += bundle->time_ns;
        hotspot->sample_count += bundle->sample_count;
        if (bundle->table != TABLE_WAITS)
            hotspot->class_ns[bundle->time_class] += bundle->time_ns;
    }
    vec_sort(hotspots, *count_out, sizeof *hotspots, compare_hotspots);
    return hotspots;
}

static void add_row(const struct grouping *grouping, const struct hotspot *hotspot,
                    struct report *report)
{
    uint32_t values[GROUPING_KEY_LIMIT];
    grouping_values(grouping, hotspot->context, hotspot->label, values);
    struct cell *cell =
        grouping_add_row(grouping, values, hotspot->forms, report)->cells + grouping->asked_count;
    *cell++ = cell_duration(hotspot->self_ns);
    *cell++ = cell_duration(hotspot->total_ns);
    *cell++ = cell_integer(hotspot->sample_count);
    for (enum time_class i = 0; i < TIME_CLASS_COUNT; i++)
        *cell++ = cell_duration(hotspot->class_ns[i]);
}

void hotspots_tabulate(const struct selection *selection, struct grouping *grouping,
                       struct report *report)
{
    grouping_add_columns(grouping, columns, report);
    size_t count = 0;
    CLEANUP(memory_cleanup) struct hotspot *hotspots = find_hotspots(selection, grouping, &count);
    for (size_t i = 0; i < count; i++)
        add_row(grouping, &hotspots[i], report);
}

/* A row's size is its total time where the rows are sorted by that, and else its self time. */
static void drop_small_rows(const struct query *query, size_t sort_column, struct report *report)
{
    size_t column = report->columns.items[sort_column].style == STYLE_SHARE
                        ? sort_column
                        : report_find_column(report, "self_s");
    small_rows_drop_from(query, column, report);
}

static struct error *run(const struct profile *profile, const struct query *query,
                         struct report *report)
{
    CLEANUP(grouping_release) struct grouping grouping = {0};
    TRY(grouping_start(profile, query, NULL, report, &grouping));
    CLEANUP(selection_release) struct selection selection = {0};
    TRY(selection_make(profile, query, &grouping, report, &selection));
    hotspots_tabulate(&selection, &grouping, report);

    struct report_order order;
    TRY(report_parse_order(report, query->sort ? query->sort : "self_s", &order));
    if (query->sort)
        report_sort(report, order);
    drop_small_rows(query, order.column, report);
    if (grouping.labels.pairs.count == 0) /* With no frame key, total and self time are equal. */
        report->columns.items[report_find_column(report, "total_s")].flags |= COLUMN_DATA_ONLY;
    return NULL;
}

const struct view hotspots_view = {
    .name = "hotspots",
    .summary = "Where the time goes, as a flat list",
    .default_keys = "function,module",
    .columns = columns,
    .sorts_itself = true,
    .counts = {"self_s", "total_s", NULL},
    .run = run,
};
