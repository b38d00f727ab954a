/* stored_sums.h: folds a result's stored sums in place of its samples, where they give the same. */
#pragma once

#include "query/bundle_table.h"

/* False, and nothing is added, if the query tells samples of one stack apart, or if any part lacks
 * sums that are whole and up to date. */
bool stored_sums_fold(const struct sample_walk *walk, struct bundle_table *table);
