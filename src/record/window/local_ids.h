/* local_ids.h: lets old batches be dropped. Task stacks and data accesses grow with the samples, so
 * each batch gets a copy of those that it refers to, with ids that count from 1.
 * A zeroed one is ready. Threads: one at a time. */
#pragma once

#include "base/id_map.h"
#include "base/vec.h"
#include "store/batch.h"

/* Task stacks by the ids that the transcriber gave them. */
struct task_stack_set {
    struct id_map positions; /* Counting from 1. */
    VEC(struct task_stack_row) rows;
};

struct local_ids {
    uint32_t task_stack_count, access_count; /* In the batches so far. */
    /* What was made or used lately, and in the period before. A long wait keeps using its own. */
    struct task_stack_set newer, older;
    uint64_t newer_since_ns;
    struct id_map given; /* In this batch. */
    VEC(uint32_t) ancestors;
};

void local_ids_release(struct local_ids *ids);

/* Whether the table has such ids, or refers to them. */
bool local_ids_concern(enum table table);
/* Call with every batch in turn. */
void local_ids_apply(struct local_ids *ids, struct store_batch *batch, uint64_t now_ns);
/* For joining batches again: raises the ids in `rows` by how many rows came before, by table. */
void local_ids_shift(enum table table, void *rows, size_t count,
                     const uint32_t earlier_counts[TABLE_COUNT]);
