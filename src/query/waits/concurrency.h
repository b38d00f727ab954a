/* concurrency.h: the tables that the concurrency and serial views share with the summary. */
#pragma once

#include "query/waits/activity.h"

void concurrency_tabulate(const struct activity_totals *totals, struct report *report);
/* The longest `limit` stretches. */
struct error *serial_tabulate(const struct profile *profile, const struct query *query,
                              const struct activity *activity, size_t limit, struct report *report);
