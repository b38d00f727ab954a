#include "query/query.h"

#include <inttypes.h>

#include "base/units.h"
#include "query/events/event_columns.h"
#include "query/stack_mode.h"
#include "query/trust.h"
#include "query/view.h"

enum {
    FILTER_LIMIT = 1000
};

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
    if (query->filters.count + query->under.count > FILTER_LIMIT)
        return error_new(ERROR_USAGE,
                         "a query may have at most %d of --filter and --under; list values in one, "
                         "as in --filter 'thread~^(a|b)$'",
                         FILTER_LIMIT);
    if (query->from_ns >= query_end_ns(query))
        return error_new(ERROR_USAGE, "--from (%g s) must be before --to (%g s)",
                         units_seconds(query->from_ns), units_seconds(query->to_ns));
    return NULL;
}

bool query_is_plain(const struct query *query)
{
    return !query->filters.count && !query->under.count && !query->function && !query->event &&
           !query->from_ns && !query->has_to && !query->has_min_percent && !query->folds_inlines &&
           !query->is_raw && query->stack_mode == STACK_MODE_ALL && !query->rules.list.count;
}

struct error *query_prepare(const struct profile *profile, const struct query *query,
                            struct report *report, const struct profile **out)
{
    TRY(check(query));
    trust_warn_if_incomplete(profile, report);
    *out = stack_mode_apply(profile, query, &report->arena);
    return NULL;
}

void query_apply_limit(const struct query *query, struct report *report)
{
    if (query->has_limit && report->rows.count > query->limit) {
        report->rows.count = query->limit;
        report_note(report, "There are more rows than --limit %" PRIu64 " shows.", query->limit);
    }
}

/* What was not found may have been in the part that is missing. */
static struct error *blame_gaps(const struct profile *profile, struct error *error)
{
    bool is_doubtful = error && error_code(error) == ERROR_NOT_FOUND && !trust_is_complete(profile);
    return is_doubtful ? error_wrap(error, "%s is incomplete", profile_name(profile)) : error;
}

struct error *query_run(const struct profile *profile, const struct query *query,
                        struct report **out)
{
    struct query asked = *query;
    asked.view = query->view ? query->view : &summary_view;

    CLEANUP(report_cleanup) struct report *report = report_create();
    report->shows_every_row = query->has_limit || query->has_min_percent;
    TRY(query_prepare(profile, &asked, report, &profile));
    struct event_columns events;
    TRY(event_columns_start(profile, &asked, report, &events));
    TRY(blame_gaps(profile, asked.view->run(profile, &asked, report)));
    trust_warn_if_incomplete(profile, report); /* Reading may have met damage. */
    if (asked.sort && !asked.view->sorts_itself) {
        struct report_order order;
        TRY(report_parse_order(report, asked.sort, &order));
        report_sort(report, order);
    }
    TRY(event_columns_add(&events, profile, &asked, report));
    query_apply_limit(query, report);
    *out = TAKE(report);
    return NULL;
}

struct error *query_run_beside(const struct profile *profile, const struct query *query,
                               const struct view *view, const char *group_by, uint64_t limit,
                               struct report **out)
{
    struct query beside = *query;
    beside.view = view;
    beside.group_by = group_by;
    beside.is_beside = true;
    beside.sort = NULL;
    beside.time = QUERY_TIME_CPU;
    beside.limit = limit;
    beside.has_limit = true;
    return query_run(profile, &beside, out);
}

void query_describe(const struct query *query, struct text *out)
{
    VEC_EACH(typed, &query->filters)
        text_printf(out, ", %s", *typed);
    VEC_EACH(name, &query->under)
        text_printf(out, ", under %s", *name);
    if (query->function && !query->view->needs_function)
        text_printf(out, ", under %s", query->function);
    if (query->from_ns)
        text_printf(out, ", from %g s", units_seconds(query->from_ns));
    if (query->has_to)
        text_printf(out, ", up to %g s", units_seconds(query->to_ns));
    if (query->stack_mode == STACK_MODE_JIT)
        text_append_string(out, ", showing JIT code");
    else if (query->stack_mode != STACK_MODE_ALL)
        text_printf(out, ", showing user code%s",
                    query->stack_mode == STACK_MODE_USER ? "" : " and what it calls");
}
