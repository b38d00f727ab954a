/* import_facts.h: records what a perf.data says of its run, and what of it could not be used. */
#pragma once

#include "capture/perf_data/perf_data.h"
#include "store/batch.h"

/* Call after the last step. Fails, and says what the file holds instead, if it gave no sample.
 * `frameless_count` is that of the chains whose innermost function had no frame. */
struct error *import_facts_add(struct store_batch *batch, const struct perf_data *data,
                               uint64_t frameless_count);
