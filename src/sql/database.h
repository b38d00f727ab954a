/* database.h: what `sql` and the sqlite export both need of SQLite. */
#pragma once

#include <sqlite3.h>

#include "query/dataset/table.h"

DEFINE_CLEANUP(sqlite3, sqlite3_close)
DEFINE_CLEANUP(sqlite3_stmt, sqlite3_finalize)

/* SQLite's latest message, with a remedy where it is about the disk. */
struct error *database_error(sqlite3 *database);
struct error *database_run(sqlite3 *database, const char *statement);

/* Appends "(id INTEGER, name TEXT)". A table on disk has a primary key, where its ids rise. */
void database_append_columns(struct text *out, const struct data_table *table, bool is_on_disk);
