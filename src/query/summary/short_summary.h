/* short_summary.h: the short form of the summary view, which ends a recording. */
#pragma once

#include "query/query.h"

/* The totals, the top functions, the warnings and the next command, for text alone. */
struct error *summary_run_short(const struct profile *profile, struct report **out);
