/* event_summary.h: what the summary says of a result with other events than CPU time. */
#pragma once

#include "query/query.h"

/* Adds a section with each event's count. */
struct error *event_summary_tell(const struct profile *profile, const struct query *query,
                                 struct report *report);
/* The views that have something to show. Ends with NULL. */
const struct view **event_summary_views(const struct profile *profile, struct arena *arena);
