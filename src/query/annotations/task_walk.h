/* task_walk.h: runs a scan of tasks on all cores, for those who sum them. Where the keys allow, the
 * filters and the classifier are asked about only one of the tasks that are alike. */
#pragma once

#include "profile/block_pass.h"
#include "query/annotations/annotation_scan.h"

struct task_classifier {
    /* Gives a number from 1. Where this is NULL, every task is of class 1. */
    uint32_t (*classify)(void *context, const struct annotation *task);
    void *context;
    const struct key_use *uses; /* All that it goes by, besides the task's lineage. */
    size_t use_count;
};

struct task_taker {
    /* Gets one block at a time, in order, with the class of each row: 0 for one that is not kept.
     */
    void (*take)(void *context, const struct pass_block *block, const uint32_t *classes);
    void *context;
    column_set columns;
};

/* Takes the place of annotation_scan_next(), for a scan of TABLE_TASKS that has just started. */
void task_walk_run(struct annotation_scan *scan, struct task_classifier classifier,
                   struct task_taker taker);
