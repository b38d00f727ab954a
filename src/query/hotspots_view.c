/* hotspots_view.c: one row for each group, with its self and total time. */
#include "base/key_sort.h"
#include "query/hotspots.h"
#include "query/small_rows.h"
#include "query/view.h"

enum {
    CLASS_FLAGS = COLUMN_UNIT_OF_SHARES | COLUMN_OPTIONAL | COLUMN_BLANK_ZERO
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

struct ranked_sum {
    uint64_t lightness; /* The complement of a time, so that the largest sorts first. */
    const struct flat_sum *sum;
};

struct ranking {
    struct flat_sums sums;
    VEC(struct ranked_sum) list;
};

static void ranking_release(struct ranking *ranking)
{
    flat_sums_release(&ranking->sums);
    vec_release(&ranking->list);
}

/* Lists the sums of at least that self time: by it, then by total time, and then as they were met.
 */
static void rank(uint64_t least_ns, struct ranking *out)
{
    VEC_EACH(sum, &out->sums.list) {
        if (sum->self_ns >= least_ns)
            VEC_PUSH(&out->list, (struct ranked_sum){~sum->total_ns, sum});
    }
    VEC_SORT_BY_KEY(&out->list);
    VEC_EACH(ranked, &out->list)
        ranked->lightness = ~ranked->sum->self_ns;
    VEC_SORT_BY_KEY(&out->list);
}

static void add_row(const struct grouping *grouping, const uint32_t values[GROUPING_KEY_LIMIT],
                    const struct flat_sum *hotspot, struct report *report)
{
    struct cell *cell =
        grouping_add_row(grouping, values, hotspot->forms, report)->cells + grouping->asked_count;
    *cell++ = cell_duration(hotspot->self_ns);
    *cell++ = cell_duration(hotspot->total_ns);
    *cell++ = cell_integer(hotspot->sample_count);
    for (enum time_class i = 0; i < TIME_CLASS_COUNT; i++)
        *cell++ = cell_duration(hotspot->class_ns[i]);
}

struct flat_sum hotspots_sum_in(const struct report *report, const struct report_row *row)
{
    const struct cell *cell = row->cells + report_find_column(report, "self_s");
    struct flat_sum sum = {.forms = row->flags & ROW_PARTLY_INLINED ? FRAME_INLINED | FRAME_CALLED
                                    : row->flags & ROW_INLINED      ? FRAME_INLINED
                                                                    : FRAME_CALLED};
    sum.self_ns = (uint64_t)cell++->integer;
    sum.total_ns = (uint64_t)cell++->integer;
    sum.sample_count = (uint64_t)cell++->integer;
    for (enum time_class i = 0; i < TIME_CLASS_COUNT; i++)
        sum.class_ns[i] = (uint64_t)cell++->integer;
    return sum;
}

/* With no frame key, total and self time are equal. */
static void hide_needless_total(const struct grouping *grouping, struct report *report)
{
    if (!grouping_has_frame_key(grouping))
        report->columns.items[report_find_column(report, "total_s")].flags |= COLUMN_DATA_ONLY;
}

void hotspots_tabulate_named(const struct key *const name_keys[HOTSPOTS_NAME_LIMIT],
                             const struct named_hotspot *hotspots, size_t count,
                             struct report *report)
{
    CLEANUP(grouping_release) struct grouping grouping = {0};
    for (size_t i = 0; i < HOTSPOTS_NAME_LIMIT && name_keys[i]; i++) {
        grouping.uses[i] = (struct key_use){.key = name_keys[i], .name = name_keys[i]->column.id};
        grouping.count = grouping.asked_count = i + 1;
    }
    grouping_add_columns(&grouping, columns, report);
    hide_needless_total(&grouping, report);
    for (size_t row = 0; row < count; row++) {
        uint32_t values[GROUPING_KEY_LIMIT] = {0};
        for (size_t i = 0; i < grouping.count; i++) {
            VEC_PUSH(&grouping.uses[i].cells, hotspots[row].names[i]);
            values[i] = (uint32_t)row + 1;
        }
        add_row(&grouping, values, &hotspots[row].sum, report);
    }
}

static void add_rows(const struct ranking *ranking, size_t limit, struct grouping *grouping,
                     struct report *report)
{
    grouping_add_columns(grouping, columns, report);
    for (size_t i = 0; i < MIN(ranking->list.count, limit); i++) {
        const struct flat_sum *hotspot = ranking->list.items[i].sum;
        uint32_t values[GROUPING_KEY_LIMIT];
        grouping_values(grouping, hotspot->context, hotspot->label, values);
        add_row(grouping, values, hotspot, report);
    }
}

void hotspots_tabulate(const struct selection *selection, struct grouping *grouping, size_t limit,
                       struct report *report)
{
    CLEANUP(ranking_release) struct ranking ranking = {0};
    flat_sums_find(selection, call_labeller_of(grouping), &ranking.sums);
    rank(0, &ranking);
    add_rows(&ranking, limit, grouping, report);
}

/* In the usual order the small rows come last, so they need never be ranked or made. */
static void add_largest_rows(const struct query *query, struct ranking *ranking,
                             struct grouping *grouping, struct report *report)
{
    struct largest_rows largest = {0};
    VEC_EACH(sum, &ranking->sums.list)
        largest_rows_add(&largest, sum->self_ns);
    struct small_rows small = small_rows_for(query, report, &largest);
    rank(MIN(small.least_ns, largest.times_ns[SMALL_ROWS_PAGE_COUNT - 1]), ranking);
    for (size_t i = small_rows_always_shown(query); i < ranking->list.count; i++)
        small_rows_drop(&small, ~ranking->list.items[i].lightness);
    size_t count = ranking->list.count - small.count;
    small.count += ranking->sums.list.count - ranking->list.count;
    /* One row past the limit tells query_run() that there are more. */
    add_rows(ranking, query->has_limit && query->limit < count ? query->limit + 1 : count, grouping,
             report);
    small_rows_note(&small, report);
}

/* A row's size is its total time where the rows are sorted by that, and else its self time. */
static struct error *add_sorted_rows(const struct query *query, struct ranking *ranking,
                                     struct grouping *grouping, struct report *report)
{
    rank(0, ranking);
    add_rows(ranking, SIZE_MAX, grouping, report);
    struct report_order order;
    TRY(report_parse_order(report, query->sort, &order));
    report_sort(report, order);
    size_t column = report->columns.items[order.column].style == STYLE_SHARE
                        ? order.column
                        : report_find_column(report, "self_s");
    small_rows_drop_from(query, column, report);
    return NULL;
}

static struct error *run(const struct profile *profile, const struct query *query,
                         struct report *report)
{
    CLEANUP(grouping_release) struct grouping grouping = {0};
    TRY(grouping_start(profile, query, NULL, report, &grouping));
    CLEANUP(selection_release) struct selection selection = {0};
    TRY(selection_make(profile, query, &grouping, report, &selection));
    CLEANUP(ranking_release) struct ranking ranking = {0};
    flat_sums_find(&selection, call_labeller_of(&grouping), &ranking.sums);
    if (query->sort)
        TRY(add_sorted_rows(query, &ranking, &grouping, report));
    else
        add_largest_rows(query, &ranking, &grouping, report);
    hide_needless_total(&grouping, report);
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
