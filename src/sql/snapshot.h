/* snapshot.h: copies a dataset's tables into a SQLite database file. */
#pragma once

#include "query/dataset/dataset.h"

typedef void snapshot_taker(void *context, const void *bytes, size_t size_bytes);

/* Makes the database in a temporary file, and then gives its bytes to take(), in order. */
struct error *snapshot_write(struct dataset *data, snapshot_taker *take, void *context);
