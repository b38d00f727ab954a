/* copy_fit_test.c: the copy shrinks only for a calm program, and grows at the first change. */
#include "capture/perf/copy_fit.h"
#include "testing.h"

/* One drain's samples, whose full copies end `end_bytes` above the stack pointer. */
static void see(struct copy_fit *fit, uint64_t count, uint64_t depth_bytes, uint64_t end_bytes)
{
    copy_fit_see(fit, (struct stack_use){count, depth_bytes, end_bytes, end_bytes});
}

static void shallow_stacks_get_a_copy_with_headroom(void **state)
{
    (void)state;
    struct copy_fit fit = {0};
    see(&fit, 999, 512, 65528);
    assert_int_equal(fit.copy_bytes, 0);
    see(&fit, 1, 256, 65528);
    assert_int_equal(fit.copy_bytes, 512 + 4096);
}

static void the_copy_ends_before_the_stack_does_or_stays_full(void **state)
{
    (void)state;
    struct copy_fit fit = {0};
    see(&fit, 1000, 512, 3000);
    assert_in_range(fit.copy_bytes, 512 + 2048, 3000);
    fit = (struct copy_fit){0};
    see(&fit, 1000, 512, 2000);
    assert_int_equal(fit.copy_bytes, 0);
}

static void one_deep_stack_or_many_switches_keep_the_copy_full(void **state)
{
    (void)state;
    struct copy_fit fit = {0};
    see(&fit, 1, 20000, 65528);
    see(&fit, 999, 512, 65528);
    assert_int_equal(fit.copy_bytes, 0);
    fit.switch_count = 5000;
    see(&fit, 1000, 512, 65528);
    assert_int_equal(fit.copy_bytes, 0);
}

static void a_stack_that_nears_the_end_brings_the_full_copy_back(void **state)
{
    (void)state;
    struct copy_fit fit = {0};
    see(&fit, 1000, 512, 65528);
    see(&fit, 10, 3000, fit.copy_bytes);
    assert_int_not_equal(fit.copy_bytes, 0);
    see(&fit, 10, fit.copy_bytes - 100, fit.copy_bytes);
    assert_int_equal(fit.copy_bytes, 0);
}

static void rare_deep_stacks_outgrow_their_copy_only_a_few_times(void **state)
{
    (void)state;
    struct copy_fit fit = {0};
    unsigned overflow_count = 0;
    for (unsigned burst = 0; burst < 1000; burst++) {
        for (unsigned drain = 0; drain < 3000; drain++)
            see(&fit, 10, 512, 65528);
        overflow_count += fit.copy_bytes != 0;
        see(&fit, 10, fit.copy_bytes ? STACK_USE_OVERFLOW : 30000, 65528);
    }
    assert_int_equal(overflow_count, 2); /* 30,000 calm samples outlast 1,000 and 8,000. */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shallow_stacks_get_a_copy_with_headroom),
        cmocka_unit_test(the_copy_ends_before_the_stack_does_or_stays_full),
        cmocka_unit_test(one_deep_stack_or_many_switches_keep_the_copy_full),
        cmocka_unit_test(a_stack_that_nears_the_end_brings_the_full_copy_back),
        cmocka_unit_test(rare_deep_stacks_outgrow_their_copy_only_a_few_times),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
