/* bundle_table.h: sums samples into bundles. A zeroed table is empty.
 * Threads: give each its own table. */
#pragma once

#include "query/sample_walk.h"
#include "query/selection.h"

struct bundle_table {
    struct slot *memory, *slots; /* The second is aligned to a cache line. */
    size_t count, capacity;
    uint32_t usual_event;
    struct interner rare_ids;
    VEC(struct traits) rare_traits;
    VEC(struct tally) tallies; /* What has left the slots. */
};

void bundle_table_add(struct bundle_table *shared, const struct sample_run *run);
/* Fills the selection's bundles, and releases the tables. The bundles are in order of context, and
 * then of stack, so that views walk the stack table from front to back. Which table had which
 * samples makes no difference. */
void bundle_tables_drain(struct bundle_table *tables, size_t table_count,
                         const struct sample_walk *walk, struct selection *out);
