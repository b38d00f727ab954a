/* stack_table.h: gives each stack, as a caller's stack and one more address, an id, and records
 * those that are new. Set `batch` and leave the rest zeroed. */
#pragma once

#include "base/id_map.h"
#include "base/vec.h"
#include "store/batch.h"

struct stack_table {
    struct store_batch *batch;
    VEC(struct stack_row) rows; /* The row with id n is at n - 1. */
    /* Most stacks are added straight after their parent, and are found there. This holds the rest,
     * by parent and address. */
    struct id_map branches;
};

uint32_t stack_table_intern(struct stack_table *table, uint32_t parent_id, uint32_t address_id);
void stack_table_release(struct stack_table *table);
