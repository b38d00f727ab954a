/* hotspots.h: the table of the hotspots view, for others that have its samples or its sums. */
#pragma once

#include "query/flat_sums.h"

/* Adds the columns, and a row for each of the groups that have the most self time, in falling
 * order. */
void hotspots_tabulate(const struct selection *selection, struct grouping *grouping, size_t limit,
                       struct report *report);

enum {
    HOTSPOTS_NAME_LIMIT = 2
};

/* A row that needs no grouping. */
struct named_hotspot {
    struct cell names[HOTSPOTS_NAME_LIMIT];
    struct flat_sum sum;
};

/* The figures of a row that this view made. */
struct flat_sum hotspots_sum_in(const struct report *report, const struct report_row *row);
/* Makes the table again from such rows. The second key may be NULL. */
void hotspots_tabulate_named(const struct key *const name_keys[HOTSPOTS_NAME_LIMIT],
                             const struct named_hotspot *hotspots, size_t count,
                             struct report *report);
