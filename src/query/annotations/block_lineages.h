/* block_lineages.h: the lineage of the parent of each task in one block. Nearly every parent has
 * its row in the same block, and the index of instances knows the others.
 * A zeroed one is ready. Threads: give each its own. */
#pragma once

#include "query/annotations/instance_index.h"

struct block_lineages {
    VEC(uint32_t) of_parents; /* By row. */

    const struct profile_scan *block;
    struct dense_map rows_by_id;
    VEC(uint32_t) own; /* By row, for those that are parents. */
    VEC(uint32_t) path;
    struct id_map known; /* Lineages, by parent and type. */
};

/* The block needs the columns id, parent and type, and must stay while it is traced. */
void block_lineages_start(struct block_lineages *lineages, const struct profile_scan *block);
/* Without `types`, which one thread at a time may extend, it gives up at the first lineage that it
 * has not met before, and gives false. */
bool block_lineages_trace(struct block_lineages *lineages, const struct instance_index *index,
                          struct task_types *types);
void block_lineages_release(struct block_lineages *lineages);
