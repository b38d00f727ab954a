/* stored_sums.h: stores a large result's sums, and folds them in place of its samples where they
 * give the same. */
#pragma once

#include "query/bundle_table.h"

/* The last commits of the result that is being written at that path: its samples summed by stack,
 * and the summary's digest. Each is left out where it would not pay. */
struct error *stored_sums_add(const char *path, struct store_writer *writer);

/* False, and nothing is added, if the query tells samples of one stack apart, or if any part lacks
 * sums that are whole and up to date. */
bool stored_sums_fold(const struct sample_walk *walk, struct bundle_table *table);
