/* stack_table.h: gives each stack, as a caller's stack and one more address, an id, and records
 * those that are new. To bound its memory it starts afresh when it is full, so a stack may be
 * recorded again under another id. Set `batch` and leave the rest zeroed. */
#pragma once

#include "base/vec.h"
#include "store/batch.h"

enum {
    STACK_TABLE_ROW_LIMIT = 1 << 22
};

struct stack_table {
    struct store_batch *batch;
    uint32_t forgotten_count;
    VEC(struct stack_row) rows; /* Those since. */
    /* Most stacks are added straight after their parent, and are found there. This hash table holds
     * the rest, each as its position and some bits of its hash. */
    uint32_t *branches;
    size_t branch_count, branch_capacity;
};

uint32_t stack_table_intern(struct stack_table *table, uint32_t parent_id, uint32_t address_id);
/* Frees its memory. It can still be used, and the ids that it gave stay valid. */
void stack_table_forget(struct stack_table *table);
