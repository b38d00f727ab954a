/* threading_summary.h: what the summary says about a result of the threading analysis. */
#pragma once

#include "query/query.h"

/* Adds its rows and warnings, and for a reader its sections. Nothing for any other result. */
struct error *threading_summary_add(const struct profile *profile, const struct query *query,
                                    struct report *report);
