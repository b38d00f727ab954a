#include "query/small_rows.h"

#include <inttypes.h>
#include <math.h>

enum {
    DEFAULT_PARTS_OF_WHOLE = 200,
    DEFAULT_PARTS_OF_LARGEST = 10
};

/* A short list is shown whole, because its small rows cost the reader nothing. */
enum {
    ALWAYS_SHOWN_COUNT = 10
};

void largest_rows_add(struct largest_rows *largest, uint64_t time_ns)
{
    uint64_t *times_ns = largest->times_ns;
    for (size_t i = SMALL_ROWS_PAGE_COUNT; i-- > 0 && times_ns[i] < time_ns;)
        times_ns[i] = i > 0 ? MIN(times_ns[i - 1], time_ns) : time_ns;
}

struct largest_rows small_rows_below(uint64_t time_ns)
{
    struct largest_rows largest;
    for (size_t i = 0; i < SMALL_ROWS_PAGE_COUNT; i++)
        largest.times_ns[i] = time_ns;
    return largest;
}

struct small_rows small_rows_for(const struct query *query, const struct report *report,
                                 const struct largest_rows *largest)
{
    if (query->has_min_percent) {
        double least_ns = ceil((double)(report->whole_ns & INT64_MAX) * query->min_percent / 100);
        return (struct small_rows){.least_ns = (uint64_t)least_ns};
    }
    /* The first rows of a tree include its smallest twigs, so a limit is no reason to show them. */
    bool asked_for_rows = query->has_limit && (!report->is_tree || query->limit == UINT64_MAX);
    if (!query->is_for_reading || asked_for_rows)
        return (struct small_rows){0};
    uint64_t flat_ns = MAX(largest->times_ns[0] / DEFAULT_PARTS_OF_LARGEST,
                           largest->times_ns[SMALL_ROWS_PAGE_COUNT - 1]);
    return (struct small_rows){.least_ns = MIN(report->whole_ns / DEFAULT_PARTS_OF_WHOLE, flat_ns)};
}

void small_rows_note(const struct small_rows *small, struct report *report)
{
    if (small->count == 0)
        return;
    bool is_one = small->count == 1;
    const char *noun =
        report->is_tree ? (is_one ? "branch" : "branches") : (is_one ? "row" : "rows");
    report_note(report, "%" PRIu64 " %s under %.3g%% %s left out; --limit all shows every row.",
                small->count, noun,
                round(100 * report_percent(small->least_ns, report->whole_ns)) / 100,
                is_one ? "is" : "are");
}

size_t small_rows_always_shown(const struct query *query)
{
    return query->has_min_percent ? 0 : ALWAYS_SHOWN_COUNT;
}

void small_rows_drop_from(const struct query *query, size_t column, struct report *report)
{
    struct largest_rows largest = {0};
    VEC_EACH(row, &report->rows)
        largest_rows_add(&largest, (uint64_t)row->cells[column].integer);
    struct small_rows small = small_rows_for(query, report, &largest);
    size_t kept_count = 0, always_count = small_rows_always_shown(query);
    for (size_t i = 0; i < report->rows.count; i++) {
        if (i < always_count ||
            !small_rows_drop(&small, report->rows.items[i].cells[column].integer))
            report->rows.items[kept_count++] = report->rows.items[i];
    }
    report->rows.count = kept_count;
    small_rows_note(&small, report);
}
