/* task_outline.h: sums the tasks of each block into TASK_RUNS and TASK_BLOCKS as they are written,
 * so that a timeline of any length can be drawn without reading them. */
#pragma once

#include "base/vec.h"
#include "store/task_lanes.h"

/* A zeroed outline starts a file. */
struct task_outline {
    uint32_t block_count; /* Of TASKS, in the whole file. */
    uint64_t block_ns;    /* The time that a block of this commit covers on average. */
    VEC(struct task_run_row) runs;
    VEC(struct task_block_row) blocks;
};

/* Drops the rows of the last commit. */
void task_outline_start_commit(struct task_outline *outline, const struct task_row *tasks,
                               size_t count, size_t rows_per_block);
void task_outline_add_block(struct task_outline *outline, const struct task_row *tasks,
                            size_t count);
void task_outline_release(struct task_outline *outline);
