/* stack_reports.c: the reports top-down, callstacks and gprof-cc. */
#include <string.h>

#include "base/memory.h"
#include "base/units.h"
#include "cli/vtune/reports.h"
#include "query/key.h"
#include "query/trees/call_graph.h"
#include "query/view.h"

static struct error *read_tree_order(const struct vtune_request *request, struct query *query)
{
    const char *rising = vtune_value(request, "sort-asc");
    const char *column = rising ? rising : vtune_value(request, "sort-desc");
    if (!column)
        return NULL;
    bool is_self = strcmp(column, "CPU Time:Self") == 0;
    if (!is_self && strcmp(column, "CPU Time:Total") != 0 && strcmp(column, "CPU Time") != 0)
        return error_new(ERROR_USAGE,
                         "a tree is sorted by CPU Time:Total or CPU Time:Self, not '%s'", column);
    query->sort = arena_printf(request->arena, "%s:%s", is_self ? "self_s" : "total_s",
                               rising ? "asc" : "desc");
    return NULL;
}

static uint32_t depth_of(const struct report *tree, const struct report_row *row)
{
    return (uint32_t)report_cell(tree, row, "depth").integer;
}

struct error *vtune_top_down(struct reporter *reporter, const char *grouping, struct report *sheet)
{
    CLEANUP(row_layout_release) struct row_layout layout = {0};
    CLEANUP(report_cleanup) struct report *tree = NULL;
    TRY(row_layout_make(grouping, reporter->profile, &sheet->arena, &layout));
    if (layout.keys.count > 1 ||
        !key_find(layout.keys.items->key, strlen(layout.keys.items->key))->of_frame)
        return error_new(ERROR_USAGE,
                         "top-down is grouped by one of function, source-function, "
                         "module or source-file; choose threads and tasks with -filter");
    struct query query = reporter_query(reporter, &top_down_view, layout.group_by);
    TRY(read_tree_order(reporter->request, &query));
    TRY(reporter_ask(reporter, reporter->profile, &query, &tree));

    sheet_add_key(sheet, arena_printf(&sheet->arena, "%s Stack", layout.keys.items->title));
    sheet_add_number(sheet, "CPU Time:Total", NULL, COLUMN_FRACTION);
    sheet_add_number(sheet, "CPU Time:Self", NULL, 0);
    row_layout_add_details(&layout, sheet);
    struct cell *cells = report_add_row(sheet)->cells;
    row_layout_fill(&layout, NULL, NULL, sheet, cells);
    cells[0] = cell_text("Total");
    cells[1] = cell_real(100);
    cells[2] = cell_duration(0);
    VEC_EACH(from, &tree->rows) {
        struct report_row *row = report_add_row(sheet);
        row->depth = depth_of(tree, from) + 1;
        row_layout_fill(&layout, tree, from, sheet, row->cells);
        uint64_t total_ns = (uint64_t)report_cell(tree, from, "total_s").integer;
        row->cells[1] = cell_real(tree->unit ? 0 : report_percent(total_ns, tree->whole_ns));
        row->cells[2] = report_cell(tree, from, "self_s");
    }
    return NULL;
}

/* A node of the tree that has self time. */
struct leaf {
    size_t node;
    uint32_t function;
    int64_t self_ns, function_ns;
};

struct stacks {
    struct row_layout layout;
    struct report *tree, *sheet;
    size_t *parents; /* By node, and SIZE_MAX for a root. */
    VEC(struct leaf) leaves;
};

static void stacks_release(struct stacks *stacks)
{
    row_layout_release(&stacks->layout);
    report_destroy(stacks->tree);
    memory_cleanup(&stacks->parents);
    vec_release(&stacks->leaves);
}

static int compare_leaves(const void *left, const void *right)
{
    const struct leaf *a = left, *b = right;
    if (a->function_ns != b->function_ns)
        return COMPARE(b->function_ns, a->function_ns);
    return a->function != b->function ? COMPARE(a->function, b->function)
                                      : COMPARE(b->self_ns, a->self_ns);
}

static void find_leaves(struct stacks *stacks)
{
    const struct report *tree = stacks->tree;
    CLEANUP(interner_release) struct interner functions = {0};
    CLEANUP(memory_cleanup) int64_t *sums_ns = memory_alloc(tree->rows.count + 1, sizeof *sums_ns);
    CLEANUP(memory_cleanup) size_t *path = memory_alloc(tree->rows.count, sizeof *path);
    stacks->parents = memory_alloc(tree->rows.count, sizeof *stacks->parents);
    for (size_t node = 0; node < tree->rows.count; node++) {
        const struct report_row *row = &tree->rows.items[node];
        uint32_t depth = depth_of(tree, row);
        path[depth] = node;
        stacks->parents[node] = depth ? path[depth - 1] : SIZE_MAX;
        int64_t self_ns = report_cell(tree, row, "self_s").integer;
        if (!self_ns)
            continue;
        CLEANUP(text_release) struct text identity = {0};
        row_layout_identify(&stacks->layout, tree, row, &identity);
        uint32_t function = interner_add_string(&functions, text_string(&identity));
        sums_ns[function] += self_ns;
        VEC_PUSH(&stacks->leaves, (struct leaf){node, function, self_ns, 0});
    }
    VEC_EACH(leaf, &stacks->leaves)
        leaf->function_ns = sums_ns[leaf->function];
    VEC_SORT(&stacks->leaves, compare_leaves);
}

static void add_frame(struct stacks *stacks, size_t node, bool is_caller, int64_t time_ns,
                      bool starts_paragraph)
{
    struct report_row *row = report_add_row(stacks->sheet);
    row_layout_fill(&stacks->layout, stacks->tree, &stacks->tree->rows.items[node], stacks->sheet,
                    row->cells);
    if (is_caller) {
        row->cells[1] = row->cells[0];
        row->cells[0] = (struct cell){0};
    }
    row->cells[2] = cell_duration(time_ns);
    row->heading = starts_paragraph ? "" : NULL;
}

/* Each function, and then each of its stacks from the caller outwards, whose first row has the
 * time.
 */
struct error *vtune_callstacks(struct reporter *reporter, const char *grouping,
                               struct report *sheet)
{
    CLEANUP(stacks_release) struct stacks stacks = {.sheet = sheet};
    TRY(row_layout_make(grouping, reporter->profile, &sheet->arena, &stacks.layout));
    struct query query = reporter_query(reporter, &top_down_view, stacks.layout.group_by);
    TRY(reporter_ask(reporter, reporter->profile, &query, &stacks.tree));
    find_leaves(&stacks);

    row_layout_add_keys(&stacks.layout, sheet);
    sheet_add_key(sheet, "Function Stack");
    sheet_add_number(sheet, "CPU Time", "CPU Time:Self", 0);
    row_layout_add_details(&stacks.layout, sheet);
    VEC_EACH(leaf, &stacks.leaves) {
        bool is_first = leaf == stacks.leaves.items || leaf[-1].function != leaf->function;
        if (is_first)
            add_frame(&stacks, leaf->node, false, leaf->function_ns, true);
        size_t caller = stacks.parents[leaf->node];
        for (size_t node = caller; node != SIZE_MAX; node = stacks.parents[node])
            add_frame(&stacks, node, true, node == caller ? leaf->self_ns : 0,
                      node == caller && !is_first);
    }
    return NULL;
}

enum {
    AT_INDEX,
    AT_PERCENT,
    AT_SELF,
    AT_CHILDREN,
    AT_NAME,
    AT_LAST_INDEX
};

static struct cell *add_entry(const struct call_graph *graph, uint32_t function,
                              struct call_time time, const char *indent, struct report *sheet)
{
    struct cell *cells = report_add_row(sheet)->cells;
    cells[AT_SELF] = cell_real(units_seconds(time.self_ns));
    cells[AT_CHILDREN] = cell_real(units_seconds(time.total_ns - time.self_ns));
    cells[AT_NAME] = cell_text(
        arena_printf(&sheet->arena, "%s%s", indent, graph->functions.items[function].name));
    cells[AT_LAST_INDEX] = cell_text(arena_printf(&sheet->arena, "[%u]", (unsigned)function + 1));
    return cells;
}

/* A paragraph for each function: its callers, itself with its index, and its callees. */
struct error *vtune_gprof_cc(struct reporter *reporter, const char *grouping, struct report *sheet)
{
    (void)grouping;
    CLEANUP(call_graph_release) struct call_graph graph = {0};
    TRY(call_graph_make(reporter->profile, &reporter->query, reporter->sheet, &graph));
    sheet_add_key(sheet, "Index");
    sheet_add_number(sheet, "% CPU Time:Total", NULL, 0);
    sheet_add_number(sheet, "CPU Time:Self", NULL, 0);
    sheet_add_number(sheet, "CPU Time:Children", NULL, 0);
    sheet_add_key(sheet, "Name");
    sheet_add_key(sheet, "Index");
    size_t into = 0, out_of = 0;
    for (uint32_t id = 0; id < graph.functions.count; id++) {
        size_t first_row = sheet->rows.count;
        for (; into < graph.calls.count && graph.calls.items[into].callee == id; into++)
            add_entry(&graph, graph.calls.items[into].caller, graph.calls.items[into].time, "  ",
                      sheet);
        struct call_time time = graph.functions.items[id].time;
        struct cell *cells = add_entry(&graph, id, time, "", sheet);
        cells[AT_INDEX] = cells[AT_LAST_INDEX];
        cells[AT_PERCENT] = cell_real(report_percent(time.total_ns, graph.whole_ns));
        for (; out_of < graph.calls.count && graph.by_caller[out_of].caller == id; out_of++)
            add_entry(&graph, graph.by_caller[out_of].callee, graph.by_caller[out_of].time, "  ",
                      sheet);
        sheet->rows.items[first_row].heading = "";
    }
    return NULL;
}
