/* The test of significance on simulated runs, and the matching of edited lines. */
#include "testing.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/significance.h"
#include "base/hash.h"
#include "query/diff/line_match.h"

enum {
    TRIAL_COUNT = 2000
};

/* Nearly normal, with a deviation of 1. */
static double next_noise(uint64_t *state)
{
    double sum = -6;
    for (int i = 0; i < 12; i++)
        sum += (double)(hash_u64(++*state) >> 11) * 0x1p-53;
    return sum;
}

static double share_found(int run_count, double noise, double growth)
{
    uint64_t state = 0;
    int found_count = 0;
    for (int trial = 0; trial < TRIAL_COUNT; trial++) {
        struct observations before = {0}, after = {0};
        for (int run = 0; run < run_count; run++) {
            observations_add(&before, 1 + noise * next_noise(&state), 0);
            observations_add(&after, growth * (1 + noise * next_noise(&state)), 0);
        }
        found_count += significance_compare(&before, &after).chance < SIGNIFICANCE_LEVEL;
    }
    return (double)found_count / TRIAL_COUNT;
}

static void noise_seldom_passes_for_a_change(void **state)
{
    (void)state;
    assert_true(share_found(1, 0.02, 1) < 0.05);
    assert_true(share_found(10, 0.1, 1) < 0.07);
    assert_true(share_found(3, 0.1, 1) < 0.1);
}

static void a_fifth_more_is_found(void **state)
{
    (void)state;
    assert_true(share_found(1, 0.02, 1.2) > 0.999);
    assert_true(share_found(5, 0.05, 1.2) > 0.99);
}

static void lines_are_found_after_an_edit(void **state)
{
    (void)state;
    const char *old[] = {"int f()", "{",       "a();", "b(1);", "}",
                         "gone();", "int g()", "{",    "c();",  "}"};
    const char *new[] = {"int g()", "{", "  c();", "}", "", "int f()", "{", "a();", "b(2);", "}"};
    uint32_t *lines =
        line_match_find(&(struct source_text){old, 10}, &(struct source_text){new, 10});
    const uint32_t expected[] = {0, 6, 7, 8, 9, 10, 0, 1, 2, 3, 4};
    assert_memory_equal(lines, expected, sizeof expected);
    free(lines);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(noise_seldom_passes_for_a_change),
        cmocka_unit_test(a_fifth_more_is_found),
        cmocka_unit_test(lines_are_found_after_an_edit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
