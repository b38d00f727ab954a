/* hotspots.h: the table of the hotspots view, for others that hold a selection already. */
#pragma once

#include "query/selection.h"

/* Adds the columns, and a row for each group, in falling order of self time. */
void hotspots_tabulate(const struct selection *selection, struct grouping *grouping,
                       struct report *report);
