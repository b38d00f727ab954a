/* task_picks.h: reads again the few tasks that a walk picked, with columns that it did without. */
#pragma once

#include "profile/block_pass.h"
#include "query/annotations/annotation_scan.h"

static inline uint64_t task_place(const struct pass_block *block, size_t row)
{
    return id_map_pair((uint32_t)block->number, (uint32_t)row);
}

struct task_pick {
    uint64_t place;
    uint64_t tag; /* The caller's. */
};

typedef VEC(struct task_pick) task_picks;
typedef void task_pick_taker(void *context, const struct profile_scan *block,
                             const struct task_row *task, uint64_t tag);

/* Sorts the picks, and gives them one at a time, in the order of the table. */
void task_picks_read(const struct annotation_scan *scan, task_picks *picks, column_set columns,
                     task_pick_taker *take, void *context);
