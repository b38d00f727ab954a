/* stack_table_test.c: an id always stands for its stack, and the table's memory is bounded. */
#include "record/stacks/stack_table.h"
#include "testing.h"

static void assert_recorded(const struct stack_table *table, uint32_t id, uint32_t parent_id,
                            uint32_t address_id)
{
    size_t count = 0;
    const struct stack_row *rows = store_batch_rows(table->batch, TABLE_STACKS, &count);
    assert_in_range(id, parent_id + 1, count);
    assert_int_equal(rows[id - 1].parent, parent_id);
    assert_int_equal(rows[id - 1].address, address_id);
}

/* Each bit of the path chooses one of two addresses. */
static uint32_t intern_path(struct stack_table *table, uint64_t path, unsigned depth)
{
    uint32_t id = 0;
    for (unsigned i = 0; i < depth; i++) {
        uint32_t parent_id = id, address_id = 1 + (path >> i & 1);
        id = stack_table_intern(table, parent_id, address_id);
        assert_recorded(table, id, parent_id, address_id);
    }
    return id;
}

static void each_stack_is_recorded_once(void **state)
{
    (void)state;
    CLEANUP(store_batch_cleanup) struct store_batch *batch = store_batch_create();
    CLEANUP(stack_table_forget) struct stack_table table = {.batch = batch};
    for (uint64_t path = 0; path < 3 << 12; path++)
        intern_path(&table, path, 12);
    assert_int_equal(table.rows.count, (2 << 12) - 2); /* A binary tree without its root. */
}

static void ids_stay_valid_when_the_table_starts_afresh(void **state)
{
    (void)state;
    CLEANUP(store_batch_cleanup) struct store_batch *batch = store_batch_create();
    CLEANUP(stack_table_forget) struct stack_table table = {.batch = batch};
    uint32_t old_id = intern_path(&table, 5, 3);
    for (uint64_t seed = 1; !table.forgotten_count;) {
        intern_path(&table, testing_random(&seed, UINT64_MAX), 64);
        assert_in_range(table.rows.count, 1, STACK_TABLE_ROW_LIMIT);
    }
    uint32_t callee_id = stack_table_intern(&table, old_id, 9);
    assert_recorded(&table, callee_id, old_id, 9);
    assert_int_equal(stack_table_intern(&table, old_id, 9), callee_id);
    assert_int_equal(intern_path(&table, 5, 3), intern_path(&table, 5, 3));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_stack_is_recorded_once),
        cmocka_unit_test(ids_stay_valid_when_the_table_starts_afresh),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
