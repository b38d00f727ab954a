#include "query/trees/tree_rows.h"

#include <stdlib.h>

#include "base/memory.h"
#include "query/small_rows.h"
#include "query/view.h"

/* A branch that will be a row. */
struct waiting_row {
    struct branch branch;
    uint32_t depth, section;
    uint64_t section_ns, top_ns; /* The size of its section, and of its top-level branch. */
    struct cell rank;
    const struct tree_rows *rows;
};

struct waiting_rows {
    VEC(struct waiting_row) list;
    uint64_t *sections_ns; /* By value of the first key. NULL where there are no sections. */
    struct small_rows small;
};

static void waiting_rows_release(struct waiting_rows *waiting)
{
    vec_release(&waiting->list);
    free(waiting->sections_ns);
}

struct error *tree_rows_start(const struct profile *profile, const struct query *query,
                              bool is_sized_by_self, struct report *report, struct tree_rows *out)
{
    *out = (struct tree_rows){.query = query, .is_sized_by_self = is_sized_by_self};
    report->is_tree = true;
    TRY(grouping_start(profile, query, "function", report, &out->grouping));
    grouping_add_columns(&out->grouping, query->view->columns, report);
    const char *size_column = is_sized_by_self ? "self_s" : "total_s";
    TRY(report_parse_order(report, query->sort ? query->sort : size_column, &out->order));
    CLEANUP(selection_release) struct selection selection = {0};
    TRY(selection_make(profile, query, &out->grouping, report, &selection));
    /* A recursion spreads its callers and callees over its levels, each too small to show. */
    struct call_labeller labeller = call_labeller_of(&out->grouping);
    out->joins_recursion =
        query->is_for_reading && query->limit != UINT64_MAX && !labeller.joins_neighbours;
    labeller.joins_neighbours |= out->joins_recursion;
    call_tree_build(&selection, labeller, &out->tree);
    return NULL;
}

void tree_rows_release(struct tree_rows *rows)
{
    grouping_release(&rows->grouping);
    call_tree_release(&rows->tree);
}

static uint64_t size_of(const struct tree_rows *rows, const struct branch *branch)
{
    return rows->is_sized_by_self ? branch->self_ns : branch->total_ns;
}

static size_t self_column(const struct tree_rows *rows)
{
    return 1 + rows->grouping.asked_count;
}

static struct cell rank_of(const struct tree_rows *rows, const struct branch *branch)
{
    size_t column = rows->order.column;
    if (column == self_column(rows) || column == self_column(rows) + 1)
        return cell_duration(column == self_column(rows) ? branch->self_ns : branch->total_ns);
    uint32_t values[GROUPING_KEY_LIMIT];
    grouping_values(&rows->grouping, branch->context, branch->label, values);
    for (size_t i = 0; i < rows->grouping.count; i++) {
        if (rows->grouping.columns[i] == column)
            return key_use_cell(&rows->grouping.uses[i], values[i]);
    }
    return (struct cell){0};
}

/* Branches wait on a stack, so the one to show first sorts last. */
static int compare_last_first(const void *left, const void *right)
{
    const struct waiting_row *a = right, *b = left;
    const struct tree_rows *rows = a->rows;
    int order = report_order_compare(rows->order, &a->rank, &b->rank);
    if (a->section != b->section && rows->order.column != rows->grouping.columns[0])
        return a->section_ns != b->section_ns ? COMPARE(b->section_ns, a->section_ns)
                                              : COMPARE(a->section, b->section);
    if (order)
        return order;
    const struct branch *one = &a->branch, *other = &b->branch;
    if (size_of(rows, one) != size_of(rows, other))
        return COMPARE(size_of(rows, other), size_of(rows, one));
    return COMPARE(id_map_pair(one->context, one->label),
                   id_map_pair(other->context, other->label));
}

static uint32_t section_of(const struct tree_rows *rows, const struct branch *branch)
{
    uint32_t values[GROUPING_KEY_LIMIT];
    grouping_values(&rows->grouping, branch->context, branch->label, values);
    return values[0];
}

/* Where the first key describes samples, as `thread` does, each of its values gets a section. Gives
 * their sizes, or NULL. */
static uint64_t *divide_into_sections(const struct tree_rows *rows, const struct branches *top,
                                      struct report *report)
{
    const struct key_use *first = &rows->grouping.uses[0];
    if (!first->key->of_sample)
        return NULL;
    report->columns.items[rows->grouping.columns[0]].flags |= COLUMN_DATA_ONLY;
    uint64_t *sums_ns = memory_alloc(first->cells.count + 1, sizeof(uint64_t));
    VEC_EACH(branch, &top->list)
        sums_ns[section_of(rows, branch)] += size_of(rows, branch);
    return sums_ns;
}

/* In a flat profile even a hot function's main callers are small beside the whole, but they are
 * what a bottom-up tree is read for. */
static bool is_main_caller(const struct tree_rows *rows, const struct waiting_row *row)
{
    const uint32_t depth_limit = 3, least_parts = 5;
    return rows->is_sized_by_self && !rows->query->has_min_percent && row->depth > 0 &&
           row->depth <= depth_limit && row->branch.self_ns >= row->top_ns / least_parts;
}

/* Adds the branches in their order, but for the small ones. */
static void arrange(const struct tree_rows *rows, const struct branches *found,
                    const struct waiting_row *parent, struct waiting_rows *waiting)
{
    size_t first = waiting->list.count;
    VEC_EACH(branch, &found->list) {
        struct waiting_row row = {*branch, parent ? parent->depth + 1 : 0,
                                  .top_ns = parent ? parent->top_ns : size_of(rows, branch),
                                  .rows = rows};
        if (!is_main_caller(rows, &row) && small_rows_drop(&waiting->small, size_of(rows, branch)))
            continue;
        row.rank = rank_of(rows, branch);
        if (!parent && waiting->sections_ns) {
            row.section = section_of(rows, branch);
            row.section_ns = waiting->sections_ns[row.section];
        }
        VEC_PUSH(&waiting->list, row);
    }
    if (waiting->list.count - first > 1)
        vec_sort(waiting->list.items + first, waiting->list.count - first,
                 sizeof(struct waiting_row), compare_last_first);
}

static struct report_row *add_row(const struct tree_rows *rows, const struct waiting_row *next,
                                  struct report *report)
{
    const struct branch *branch = &next->branch;
    uint32_t values[GROUPING_KEY_LIMIT];
    grouping_values(&rows->grouping, branch->context, branch->label, values);
    struct report_row *row = grouping_add_row(&rows->grouping, values, branch->forms, report);
    row->depth = next->depth;
    if (rows->joins_recursion && branch->forms & FRAME_JOINED)
        row->flags |= ROW_RECURSIVE;
    row->cells[0] = cell_integer(next->depth);
    row->cells[self_column(rows)] = cell_duration(branch->self_ns);
    row->cells[self_column(rows) + 1] = cell_duration(branch->total_ns);
    return row;
}

static const char *heading_of(const struct tree_rows *rows, const struct waiting_row *row,
                              struct report *report)
{
    const struct key_use *first = &rows->grouping.uses[0];
    const char *value = key_use_text(first, key_use_cell(first, row->section));
    size_t name_length = strlen(first->name);
    if (text_starts_with(value, first->name) && value[name_length] == ' ') /* As in "fiber 1". */
        value += name_length + 1;
    return arena_printf(&report->arena, "%s %s: %s, %.1f%%",
                        report->columns.items[rows->grouping.columns[0]].title,
                        *value ? value : "[none]", report_amount(report, row->section_ns),
                        report_percent(row->section_ns, report->whole_ns));
}

static void add_children(const struct call_node *nodes, size_t parent, struct branches *out)
{
    for (uint32_t id = nodes[parent].first_child; id; id = nodes[id].next_sibling)
        VEC_PUSH(&out->list, (struct branch){
                                 .context = nodes[id].context,
                                 .label = nodes[id].label,
                                 .forms = nodes[id].forms,
                                 .self_ns = nodes[id].self_ns,
                                 .total_ns = nodes[id].total_ns,
                                 .first = id,
                             });
}

void branches_expand_down(void *context, const struct branch *parent, struct branches *out)
{
    const struct call_node *nodes = context;
    if (parent) {
        add_children(nodes, parent->first, out);
        return;
    }
    for (uint32_t root = nodes[0].first_child; root; root = nodes[root].next_sibling)
        add_children(nodes, root, out);
}

void branches_release(struct branches *branches)
{
    vec_release(&branches->list);
}

void tree_rows_add(const struct tree_rows *rows,
                   void (*expand)(void *context, const struct branch *parent, struct branches *out),
                   void *context, struct report *report)
{
    const struct query *query = rows->query;
    CLEANUP(branches_release) struct branches found = {0};
    expand(context, NULL, &found);
    struct largest_rows largest = {0};
    VEC_EACH(branch, &found.list)
        largest_rows_add(&largest, size_of(rows, branch));
    CLEANUP(waiting_rows_release)
    struct waiting_rows waiting = {.sections_ns = divide_into_sections(rows, &found, report),
                                   .small = small_rows_for(query, report, &largest)};
    arrange(rows, &found, NULL, &waiting);

    /* One row past the limit tells query_run() that there are more. */
    uint32_t section = 0;
    while (waiting.list.count > 0 && !(query->has_limit && report->rows.count > query->limit)) {
        struct waiting_row next = waiting.list.items[--waiting.list.count];
        struct report_row *row = add_row(rows, &next, report);
        if (next.depth == 0 && next.section != section) {
            section = next.section;
            row->heading = heading_of(rows, &next, report);
        }
        if (query->guide.wants_children &&
            !query->guide.wants_children(query->guide.context, report))
            continue;
        found.list.count = 0;
        expand(context, &next.branch, &found);
        arrange(rows, &found, &next, &waiting);
    }
    small_rows_note(&waiting.small, report);
}
