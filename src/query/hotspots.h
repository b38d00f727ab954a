/* hotspots.h: the table of the hotspots view, for others that hold a selection already. */
#pragma once

#include "query/selection.h"

/* Adds the columns, and a row for each of the groups that have the most self time, in falling
 * order. */
void hotspots_tabulate(const struct selection *selection, struct grouping *grouping, size_t limit,
                       struct report *report);
