#include "base/key_sort.h"

#include "base/vec.h"
#include "testing.h"

struct item {
    uint64_t key, place;
};

static int compare_items(const void *a, const void *b)
{
    const struct item *left = a, *right = b;
    return left->key != right->key ? COMPARE(left->key, right->key)
                                   : COMPARE(left->place, right->place);
}

static void sorts_as_a_stable_qsort_would(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (unsigned shift = 0; shift < 64; shift++) {
        CLEANUP(vec_release) VEC(struct item) ours = {0};
        CLEANUP(vec_release) VEC(struct item) expected = {0};
        for (uint64_t i = 0; i < 500; i++) {
            struct item item = {testing_random(&seed, 3000) << shift, i};
            VEC_PUSH(&ours, item);
            VEC_PUSH(&expected, item);
        }
        VEC_SORT_BY_KEY(&ours);
        VEC_SORT(&expected, compare_items);
        assert_memory_equal(ours.items, expected.items, ours.count * sizeof *ours.items);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(sorts_as_a_stable_qsort_would)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
