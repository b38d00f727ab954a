#include "record/stacks/stack_table.h"

#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/id_map.h"
#include "base/memory.h"

/* In a branch, the position counts from 1, so that 0 is a free slot. */
#define POSITION_MASK (2 * (uint32_t)STACK_TABLE_ROW_LIMIT - 1)

enum {
    FIRST_CAPACITY = 256
};

static bool is_same(struct stack_row a, struct stack_row b)
{
    return a.parent == b.parent && a.address == b.address;
}

/* The row's slot, or the free one where it belongs. *tag_out is what goes beside its position. */
static uint32_t *find_branch(const struct stack_table *table, struct stack_row row,
                             uint32_t *tag_out)
{
    uint64_t hash = hash_u64(id_map_pair(row.parent, row.address));
    *tag_out = (uint32_t)(hash >> 32) & ~POSITION_MASK;
    for (size_t slot = hash;; slot++) {
        uint32_t *branch = &table->branches[slot & (table->branch_capacity - 1)];
        if (!*branch || ((*branch & ~POSITION_MASK) == *tag_out &&
                         is_same(table->rows.items[(*branch & POSITION_MASK) - 1], row)))
            return branch;
    }
}

static void grow_branches(struct stack_table *table)
{
    table->branch_capacity = MAX(2 * table->branch_capacity, FIRST_CAPACITY);
    table->branches =
        memory_resize(table->branches, table->branch_capacity, sizeof *table->branches);
    memset(table->branches, 0, table->branch_capacity * sizeof *table->branches);
    for (uint32_t i = 0, tag = 0; i < table->rows.count; i++) {
        if (table->rows.items[i].parent != table->forgotten_count + i) {
            uint32_t *branch = find_branch(table, table->rows.items[i], &tag);
            *branch = tag | (i + 1);
        }
    }
}

uint32_t stack_table_intern(struct stack_table *table, uint32_t parent_id, uint32_t address_id)
{
    if (table->rows.count == STACK_TABLE_ROW_LIMIT)
        stack_table_forget(table);
    struct stack_row row = {parent_id, address_id};
    uint32_t next = parent_id - table->forgotten_count; /* Huge for a forgotten parent. */
    if (next < table->rows.count && is_same(table->rows.items[next], row))
        return parent_id + 1;
    if (next != table->rows.count) {
        if (table->branch_count * 3 >= table->branch_capacity * 2)
            grow_branches(table);
        uint32_t tag = 0, *branch = find_branch(table, row, &tag);
        if (*branch)
            return table->forgotten_count + (*branch & POSITION_MASK);
        *branch = tag | (uint32_t)(table->rows.count + 1);
        table->branch_count++;
    }
    store_batch_add(table->batch, TABLE_STACKS, VEC_PUSH(&table->rows, row));
    return table->forgotten_count + (uint32_t)table->rows.count;
}

void stack_table_forget(struct stack_table *table)
{
    table->forgotten_count += (uint32_t)table->rows.count;
    vec_release(&table->rows);
    free(TAKE(table->branches));
    table->branch_count = table->branch_capacity = 0;
}
