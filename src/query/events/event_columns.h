/* event_columns.h: gives a view of CPU time a column for each other event.
 *
 * The view runs once for what ranks its rows, and again for each other event, with counts in place
 * of nanoseconds. So a count follows the very rules of time, for inlining, recursion and lines. */
#pragma once

#include "query/events/count_columns.h"
#include "query/query.h"

struct event_columns {
    bool is_wanted;
    struct event_list list;
    const char *late_sort; /* By a column that the view itself does not have. Or NULL. */
};

/* Before the view runs. Changes the query to rank by the event that it names or sorts by. */
struct error *event_columns_start(const struct profile *profile, struct query *query,
                                  struct report *report, struct event_columns *out);
/* After it has run and sorted. From here on, a duration in the report is time. */
struct error *event_columns_add(const struct event_columns *columns, const struct profile *profile,
                                const struct query *query, struct report *report);
