#include "query/diff/diff.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/text.h"
#include "query/diff/joined_rows.h"
#include "query/view.h"

#define READING_MIN_PERCENT 0.5

enum {
    AT_BEFORE_S,
    AT_AFTER_S,
    AT_DELTA_S,
    AT_SIGNIFICANT,
    AT_GROWTH,
    AT_ERROR_S,
};

static const struct column columns[] = {
    [AT_BEFORE_S] = {"before_s", "Before", STYLE_NUMBER, 0, "The mean of the runs before"},
    [AT_AFTER_S] = {"after_s", "After", STYLE_NUMBER, 0, "The mean of the runs after"},
    [AT_DELTA_S] = {"delta_s", "Change", STYLE_NUMBER, 0, "after_s - before_s"},
    [AT_SIGNIFICANT] = {"significant", "Real", STYLE_TEXT, 0, "Whether that is more than noise"},
    [AT_GROWTH] = {"growth", "By", STYLE_NUMBER, COLUMN_OPTIONAL | COLUMN_FRACTION,
                   "delta_s / before_s; empty for a new row"},
    [AT_ERROR_S] = {"error_s", "Noise", STYLE_NUMBER, COLUMN_OPTIONAL,
                    "The standard error of delta_s"},
    {0},
};

/* A row of the report, with its place in the tree. */
struct node {
    uint32_t id, parent;
    struct report_row row;
    struct cell rank;
    bool is_descending;
};

struct sheet {
    struct joined_rows joined;
    struct report *report;
    size_t first_key, first_value;
    VEC(struct node) nodes;
    uint64_t small_count;
};

static void sheet_release(struct sheet *sheet)
{
    joined_rows_release(&sheet->joined);
    vec_release(&sheet->nodes);
}

static struct change change_of(const struct joined_row *row)
{
    return significance_compare(&row->sides[SIDE_BEFORE], &row->sides[SIDE_AFTER]);
}

static void add_columns(struct sheet *sheet)
{
    struct report *report = sheet->report;
    if (sheet->joined.is_tree)
        VEC_PUSH(&report->columns, top_down_view.columns[0]);
    sheet->first_key = report->columns.count;
    VEC_EACH(key, &sheet->joined.keys)
        VEC_PUSH(&report->columns, *key);
    sheet->first_value = report->columns.count;
    report_add_columns(report, columns);
    report->is_tree = sheet->joined.is_tree;
    report->unit = sheet->joined.unit;
    for (size_t i = sheet->first_value; report->unit && i < report->columns.count; i++) {
        const char **id = &report->columns.items[i].id;
        if (text_ends_with(*id, "_s"))
            *id = arena_printf(&report->arena, "%.*s", (int)(strlen(*id) - strlen("_s")), *id);
    }
}

static struct cell cell_amount(const struct sheet *sheet, int64_t amount)
{
    return sheet->joined.unit ? cell_integer(amount) : cell_duration(amount);
}

/* Rows share the one chance of a false alarm by their size, so that a thousand small ones raise no
 * more than one large one. */
static struct report_row make_row(struct sheet *sheet, const struct joined_row *joined,
                                  double share)
{
    struct change change = change_of(joined);
    bool is_real = change.chance < SIGNIFICANCE_LEVEL * share;
    struct cell *cells =
        ARENA_ARRAY(&sheet->report->arena, struct cell, sheet->report->columns.count);
    if (sheet->joined.is_tree)
        cells[0] = cell_integer(joined->depth);
    struct report_row row = {cells, .depth = joined->depth, .flags = is_real ? ROW_STRONG : 0};
    for (size_t i = 0; i < sheet->joined.keys.count; i++) {
        struct cell *key = &cells[sheet->first_key + i];
        *key = joined->keys[i];
        if (strcmp(sheet->joined.keys.items[i].id, "line") == 0 && key->integer < 0) {
            key->integer = -key->integer;
            row.note = "removed; that was its number before";
        }
    }
    cells += sheet->first_value;
    cells[AT_BEFORE_S] = cell_amount(sheet, llround(change.before));
    cells[AT_AFTER_S] = cell_amount(sheet, llround(change.after));
    cells[AT_DELTA_S] = cell_amount(sheet, cells[AT_AFTER_S].integer - cells[AT_BEFORE_S].integer);
    cells[AT_SIGNIFICANT] = cell_text(is_real ? "yes" : "no");
    if (change.before > 0)
        cells[AT_GROWTH] = cell_real(change.after / change.before - 1);
    cells[AT_ERROR_S] = cell_amount(sheet, llround(change.error));
    return row;
}

static int compare_nodes(const void *left, const void *right)
{
    const struct node *a = left, *b = right;
    if (a->parent != b->parent)
        return COMPARE(a->parent, b->parent);
    return a->is_descending ? cell_compare(&b->rank, &a->rank) : cell_compare(&a->rank, &b->rank);
}

/* Leaves them in order of parent, and siblings with the largest change first. */
static struct error *make_nodes(struct sheet *sheet, const struct query *query)
{
    struct report_order order = {sheet->first_value + AT_DELTA_S, true};
    if (query->sort)
        TRY(report_parse_order(sheet->report, query->sort, &order));
    double min_percent = query->has_min_percent                       ? query->min_percent
                         : query->is_for_reading && !query->has_limit ? READING_MIN_PERCENT
                                                                      : 0;
    struct change total = change_of(sheet->joined.list.items);
    for (uint32_t id = 1; id < sheet->joined.list.count; id++) {
        const struct joined_row *joined = &sheet->joined.list.items[id];
        double size = fmax(observations_mean(&joined->sides[SIDE_BEFORE]),
                           observations_mean(&joined->sides[SIDE_AFTER]));
        double share = size / fmax(total.before, total.after);
        sheet->small_count += size > 0 && 100 * share < min_percent;
        if (size == 0 || 100 * share < min_percent)
            continue;
        struct node node = {id, joined->parent, make_row(sheet, joined, share),
                            .is_descending = order.is_descending};
        node.rank = node.row.cells[order.column];
        if (!query->sort)
            node.rank.integer = llabs(node.rank.integer);
        VEC_PUSH(&sheet->nodes, node);
    }
    VEC_SORT(&sheet->nodes, compare_nodes);
    return NULL;
}

/* Each before its children, without recursion. */
static void add_rows(struct sheet *sheet)
{
    const struct node *nodes = sheet->nodes.items;
    size_t count = sheet->nodes.count;
    CLEANUP(memory_cleanup) size_t *ends = memory_alloc(sheet->joined.list.count, sizeof *ends);
    for (size_t i = 0; i < count; i++)
        ends[nodes[i].parent] = i + 1;
    CLEANUP(vec_release) VEC(size_t) waiting = {0};
    for (uint32_t parent = 0;;) {
        for (size_t end = ends[parent]; end > 0 && nodes[end - 1].parent == parent; end--)
            VEC_PUSH(&waiting, end - 1);
        if (!waiting.count)
            return;
        const struct node *next = &nodes[waiting.items[--waiting.count]];
        VEC_PUSH(&sheet->report->rows, next->row);
        parent = next->id;
    }
}

static void add_title(const struct sheet *sheet, const struct runs *runs, const struct query *query)
{
    struct report *report = sheet->report;
    struct change total = change_of(sheet->joined.list.items);
    CLEANUP(text_release) struct text title = {0};
    text_printf(&title, "%s to %s", runs_name(runs, SIDE_BEFORE, &report->arena),
                runs_name(runs, SIDE_AFTER, &report->arena));
    query_describe(query, &title);
    text_printf(&title, ": %s to %s", report_amount(report, (uint64_t)total.before),
                report_amount(report, (uint64_t)total.after));
    if (total.before > 0)
        text_printf(&title, " (%+.1f%%, %s)", 100 * (total.after / total.before - 1),
                    total.chance < SIGNIFICANCE_LEVEL ? "a real change" : "within the noise");
    report->title = arena_copy_string(&report->arena, text_string(&title));
    report->whole_ns = (uint64_t)fmax(total.before, total.after);
}

struct error *diff_run(const struct runs *runs, const struct query *query, struct report **out)
{
    struct query asked = *query;
    asked.view = query->view ? query->view : &hotspots_view;
    CLEANUP(report_cleanup) struct report *report = report_create();
    CLEANUP(sheet_release) struct sheet sheet = {.report = report};
    runs_warn(runs, report);
    TRY(joined_rows_make(runs, &asked, report, &sheet.joined));
    add_columns(&sheet);
    TRY(make_nodes(&sheet, &asked));
    add_rows(&sheet);
    add_title(&sheet, runs, &asked);
    if (sheet.small_count)
        report_note(report, "%" PRIu64 " small row%s left out; --limit all shows every row.",
                    sheet.small_count, sheet.small_count == 1 ? " is" : "s are");
    query_apply_limit(query, report);
    *out = TAKE(report);
    return NULL;
}
