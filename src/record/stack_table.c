#include "record/stack_table.h"

uint32_t stack_table_intern(struct stack_table *table, uint32_t parent_id, uint32_t address_id)
{
    if (parent_id < table->rows.count) {
        struct stack_row next = table->rows.items[parent_id];
        if (next.parent == parent_id && next.address == address_id)
            return parent_id + 1;
        uint64_t key = id_map_pair(parent_id, address_id);
        uint32_t id = id_map_get(&table->branches, key);
        if (id)
            return id;
        id_map_put(&table->branches, key, (uint32_t)table->rows.count + 1);
    }
    store_batch_add(table->batch, TABLE_STACKS,
                    VEC_PUSH(&table->rows, (struct stack_row){parent_id, address_id}));
    return (uint32_t)table->rows.count;
}

void stack_table_release(struct stack_table *table)
{
    vec_release(&table->rows);
    id_map_release(&table->branches);
}
