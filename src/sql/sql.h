/* sql.h: answers a SQL query about a profile, in place. query/dataset/table.h is the schema. */
#pragma once

#include "query/query.h"

/* `query` filters the tables, and its sink gets the rows of a long answer as they come. A mistake
 * in `statement` is an ERROR_USAGE. The report borrows from the profile. */
struct error *sql_run(const struct profile *profile, const struct query *query,
                      const char *statement, struct report **out);
