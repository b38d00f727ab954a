/* diff.h: how a view's rows changed from one set of runs to another. Threads: as for a query. */
#pragma once

#include "query/diff/runs.h"

/* Without a view in the query it compares hotspots. The report borrows from the runs. */
struct error *diff_run(const struct runs *runs, const struct query *query, struct report **out);
