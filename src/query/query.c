#include "query/query.h"

#include <inttypes.h>

#include "base/units.h"
#include "query/trust.h"
#include "query/view.h"

static struct error *check(const struct query *query)
{
    const struct view *view = query->view;
    if (view->needs_function && !query->function)
        return error_new(ERROR_USAGE,
                         "the %s view needs --function NAME; 'hotspur report hotspots' lists names",
                         view->name);
    if (query->group_by && !view->default_keys)
        return error_new(
            ERROR_USAGE,
            "the %s view cannot be grouped; try 'hotspur report hotspots --group-by %s'",
            view->name, query->group_by);
    if (query->from_ns >= query_end_ns(query))
        return error_new(ERROR_USAGE, "--from (%g s) must be before --to (%g s)",
                         units_seconds(query->from_ns), units_seconds(query->to_ns));
    return NULL;
}

struct error *query_run(const struct profile *profile, const struct query *query,
                        struct report **out)
{
    struct query asked = *query;
    asked.view = query->view ? query->view : &summary_view;
    TRY(check(&asked));

    CLEANUP(report_cleanup) struct report *report = report_create();
    report->shows_every_row = query->has_limit || query->has_min_percent;
    trust_warn_if_incomplete(profile, report);
    TRY(asked.view->run(profile, &asked, report));
    if (query->sort && !asked.view->sorts_itself) {
        struct report_order order;
        TRY(report_parse_order(report, query->sort, &order));
        report_sort(report, order);
    }
    if (query->has_limit && report->rows.count > query->limit) {
        report->rows.count = query->limit;
        report_note(report, "There are more rows than --limit %" PRIu64 " shows.", query->limit);
    }
    *out = TAKE(report);
    return NULL;
}
