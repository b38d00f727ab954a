/* read_only.h: lets a statement read the tables, and reach nothing else. */
#pragma once

#include "sql/database.h"

/* Prepares the one statement in `text`. Fails with ERROR_USAGE if it is wrong or is not a query.
 * The database can only be read from then on. */
struct error *read_only_prepare(sqlite3 *database, const char *text, sqlite3_stmt **out);
