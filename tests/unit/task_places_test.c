/* task_places_test.c: how the recorder tells fibers apart, and which ITT ids it remembers. */
#include "record/annotations/fibers.h"
#include "record/annotations/instances.h"
#include "testing.h"

static struct fiber *at(const struct fibers *fibers, uint64_t vaddr)
{
    return fibers_find(fibers, (struct stack_range){vaddr, vaddr});
}

static void open_task(struct fiber *fiber, uint64_t id)
{
    VEC_PUSH(&fiber->timeline.nested, (struct open_task){.row.id = id, .begun_ns = id});
}

static void adjacent_stacks_stay_apart_as_they_grow(void **state)
{
    (void)state;
    CLEANUP(fibers_release) struct fibers fibers = {0};
    struct fiber *upper = fibers_learn(&fibers, (struct stack_range){1900, 1999}, true);
    struct fiber *lower = fibers_learn(&fibers, (struct stack_range){900, 999}, true);
    assert_ptr_equal(fibers_learn(&fibers, (struct stack_range){1000, 1999}, true), upper);
    assert_true(at(&fibers, 1000) == upper && at(&fibers, 999) == lower && upper != lower);
    assert_null(at(&fibers, 899));
}

static void parts_of_one_stack_join_with_their_tasks_in_order(void **state)
{
    (void)state;
    CLEANUP(fibers_release) struct fibers fibers = {0};
    open_task(fibers_learn(&fibers, (struct stack_range){900, 999}, true), 1);
    open_task(fibers_learn(&fibers, (struct stack_range){100, 200}, false), 2);
    struct fiber *whole = fibers_learn(&fibers, (struct stack_range){150, 999}, true);
    assert_true(at(&fibers, 100) == whole && at(&fibers, 999) == whole);
    assert_int_equal(timeline_innermost(&whole->timeline)->row.id, 2);
    assert_int_equal(timeline_innermost(&whole->timeline)->row.parent, 1);
}

static void a_smaller_stack_in_freed_memory_frees_what_is_above_it(void **state)
{
    (void)state;
    CLEANUP(fibers_release) struct fibers fibers = {0};
    fibers_learn(&fibers, (struct stack_range){100, 999}, true);
    struct fiber *lower = fibers_learn(&fibers, (struct stack_range){400, 499}, true);
    assert_ptr_not_equal(fibers_learn(&fibers, (struct stack_range){900, 999}, true), lower);
}

static void an_id_is_first_looked_for_in_its_own_domain(void **state)
{
    (void)state;
    CLEANUP(instances_release) struct instances instances = {0};
    const struct wire_id id = {{1, 2, 3}};
    uint32_t first = instances_add(&instances, 1, &id), second = instances_add(&instances, 2, &id);
    assert_int_equal(instances_find(&instances, 1, &id), first);
    assert_int_equal(instances_find(&instances, 2, &id), second);
    assert_int_equal(instances_find(&instances, 3, &id), second);
}

static void a_flood_of_ids_takes_bounded_memory_and_spares_groups(void **state)
{
    (void)state;
    CLEANUP(instances_release) struct instances instances = {0};
    const struct wire_id group = {{0, 1}};
    uint32_t slot = instances_add(&instances, 1, &group);
    instances_at(&instances, slot)->is_group = true;
    const uint64_t count = 3 * INSTANCE_LIMIT;
    for (uint64_t i = 1; i <= count; i++)
        instances_add(&instances, 1, &(struct wire_id){{i}});
    assert_int_equal(instances_find(&instances, 1, &group), slot);
    assert_int_equal(instances_find(&instances, 1, &(struct wire_id){{1}}), 0);
    assert_int_not_equal(instances_find(&instances, 1, &(struct wire_id){{count - 1000}}), 0);
    assert_true(instances.slots_by_key.count <= 2 * INSTANCE_LIMIT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(adjacent_stacks_stay_apart_as_they_grow),
        cmocka_unit_test(parts_of_one_stack_join_with_their_tasks_in_order),
        cmocka_unit_test(a_smaller_stack_in_freed_memory_frees_what_is_above_it),
        cmocka_unit_test(an_id_is_first_looked_for_in_its_own_domain),
        cmocka_unit_test(a_flood_of_ids_takes_bounded_memory_and_spares_groups),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
