/* virtual_tables.h: shows a dataset's tables to SQLite, in place. */
#pragma once

#include "sql/database.h"

#define VIRTUAL_TABLES_MODULE "hotspur"

/* Creates every table in that schema of the database. Close it before the dataset is released. */
struct error *virtual_tables_create(sqlite3 *database, const char *schema, struct dataset *data);
