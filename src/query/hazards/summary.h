/* summary.h: the summary's part about memory hazards. Each does nothing for a result that was
 * recorded without them. */
#pragma once

#include "query/query.h"

/* Adds rows of a name and a value. */
struct error *hazard_summary_add_rows(const struct profile *profile, const struct query *query,
                                      struct report *report);
/* Adds a section for a reader. */
struct error *hazard_summary_tell(const struct profile *profile, const struct query *query,
                                  struct report *report);
