/* event_weights.h: makes a selection stand for one event, where a profile has several. */
#pragma once

#include "query/selection.h"

/* Sets each bundle's `time_ns` as the query's `weighing` and `event` say, and the selection's
 * `unit`. Samples of other events count for nothing, and mostly go. `grouping` may be NULL. */
struct error *event_weights_apply(struct selection *selection, const struct grouping *grouping);

/* By event id: what one unit of a sample's weight counts for. NULL where the query asks for CPU
 * time. */
const double *event_weights_factors(const struct profile *profile, const struct query *query,
                                    struct arena *arena);
