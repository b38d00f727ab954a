/* bundle_drain.h: turns the tables of a fold into a selection's bundles, on all cores. */
#pragma once

#include "query/bundle_table.h"
#include "query/selection.h"

/* The selection has its `order`. Releases the tables. Which of them had which samples makes no
 * difference. */
void bundle_drain(struct bundle_table tables[BLOCK_PASS_WORKER_LIMIT],
                  const struct sample_walk *walk, struct selection *out);
