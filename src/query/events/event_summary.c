#include "query/events/event_summary.h"

#include "analysis/top_down.h"
#include "query/events/count_columns.h"
#include "query/view.h"

enum {
    VIEW_LIMIT = 3
};

struct error *event_summary_tell(const struct profile *profile, const struct query *query,
                                 struct report *report)
{
    if (!event_list_has_counts(profile))
        return NULL;
    struct report *table = NULL;
    TRY(query_run_beside(profile, query, &events_view, NULL, EVENT_COLUMN_LIMIT, &table));
    table->warnings.count = 0;
    report_add_section(report, "Events")->table = table;
    return NULL;
}

const struct view **event_summary_views(const struct profile *profile, struct arena *arena)
{
    const struct view **found = ARENA_ARRAY(arena, const struct view *, VIEW_LIMIT + 1);
    if (!event_list_has_counts(profile))
        return found;
    struct event_list list = event_list_of(profile, arena);
    size_t count = 0;
    if (count_columns_ratios(&list, arena)->id ||
        top_down_find(list.names, list.slot_counts, MIN(list.count, EVENT_COLUMN_LIMIT)).core_count)
        found[count++] = &uarch_view;
    if (profile_count(profile, TABLE_DATA_ACCESSES))
        found[count++] = &accesses_view;
    found[count] = &events_view;
    return found;
}
