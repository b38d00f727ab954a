/* counters_view.c: the range and the last value of each counter. */
#include <math.h>

#include "query/annotations/annotation_scan.h"
#include "query/annotations/task_metadata.h"
#include "query/grouping.h"
#include "query/listing.h"
#include "query/view.h"

static const struct column columns[] = {
    {"KEY...", NULL, STYLE_TEXT, COLUMN_GROUP_KEYS, NULL},
    {"count", "Changes", STYLE_NUMBER, 0, "How often it was set or changed"},
    {"min", "Min", STYLE_NUMBER, 0, "Its least value after a change"},
    {"max", "Max", STYLE_NUMBER, 0, "Its greatest"},
    {"last", "Last", STYLE_NUMBER, 0, "Its value after the last change"},
    {0},
};

struct counter_range {
    uint64_t count;
    struct counter_value_row min, max, last;
};

static void add_value(struct counter_range *range, const struct counter_value_row *value)
{
    bool is_first = range->count++ == 0 || isnan(counter_magnitude(&range->min));
    if (is_first || counter_magnitude(value) < counter_magnitude(&range->min))
        range->min = *value;
    if (is_first || counter_magnitude(value) > counter_magnitude(&range->max))
        range->max = *value;
    if (value->counter == range->last.counter || value->time_ns >= range->last.time_ns)
        range->last = *value;
}

static bool has_several_processes(const struct profile *profile)
{
    const struct counter_row *counters = profile_rows(profile, TABLE_COUNTERS);
    for (uint32_t id = profile_count(profile, TABLE_COUNTERS); id > 1; id--) {
        if (counters[id].process != counters[1].process)
            return true;
    }
    return false;
}

/* The values of different counters never share a row. */
static struct error *keep_counters_apart(const struct annotation_scan *scan, struct grouping *out)
{
    TRY(grouping_add_needed(out, scan->query->view->default_keys));
    if (!scan->query->group_by && has_several_processes(scan->blocks.profile))
        TRY(grouping_add_needed(out, "process"));
    grouping_add_columns(out, columns, scan->report);
    return NULL;
}

static void fill_range(const struct counter_range *range, struct cell *cells, struct arena *arena)
{
    *cells++ = cell_integer(range->count);
    *cells++ = number_cell(range->min.type, range->min.number, arena);
    *cells++ = number_cell(range->max.type, range->max.number, arena);
    *cells = number_cell(range->last.type, range->last.number, arena);
}

static struct error *run(const struct profile *profile, const struct query *query,
                         struct report *report)
{
    CLEANUP(annotation_scan_release) struct annotation_scan scan = {0};
    TRY(annotation_scan_start(profile, query, TABLE_COUNTER_VALUES, 0, report, &scan));
    CLEANUP(grouping_release) struct grouping grouping = {0};
    TRY(annotation_scan_start_grouping(&scan, &grouping));
    TRY(keep_counters_apart(&scan, &grouping));
    struct listing listing;
    TRY(listing_start(query, "counter", LISTING_READING_LIMIT, report, &listing));

    CLEANUP(vec_release) VEC(struct counter_range) ranges = {0};
    while (annotation_scan_next(&scan)) {
        uint32_t context = grouping_annotation_context(&grouping, &scan.at);
        VEC_EXTEND(&ranges, (size_t)context + 1);
        add_value(&ranges.items[context], scan.row);
    }
    for (uint32_t context = 1; context < ranges.count; context++) {
        if (ranges.items[context].count == 0)
            continue;
        grouping_fill(&grouping, context, 0, listing.cells);
        fill_range(&ranges.items[context], listing.cells + grouping.asked_count, &report->arena);
        listing_add(&listing);
    }
    listing_finish(&listing);
    annotation_scan_set_title(&scan);
    return NULL;
}

const struct view counters_view = {
    .name = "counters",
    .summary = "The range and last value of each counter",
    .default_keys = "counter,domain",
    .columns = columns,
    .sorts_itself = true,
    .lists_annotations = true,
    .run = run,
};
