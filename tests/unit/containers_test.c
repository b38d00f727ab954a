/* containers_test.c: the maps of the base layer agree with plain arrays. */
#include "base/cursor.h"
#include "base/interner.h"
#include "base/roster.h"
#include "testing.h"

enum {
    KEY_COUNT = 500
};

static void a_roster_survives_random_adds_and_removals(void **state)
{
    (void)state;
    CLEANUP(roster_release) struct roster roster = {0};
    bool is_present[KEY_COUNT] = {0};
    uint64_t seed = 1;
    for (int round = 0; round < 5000; round++) {
        uint32_t key = (uint32_t)testing_random(&seed, KEY_COUNT);
        if (is_present[key])
            roster_remove(&roster, key);
        else
            roster_add(&roster, key, &is_present[key]);
        is_present[key] = !is_present[key];
        for (uint32_t i = 0; i < KEY_COUNT; i++)
            assert_ptr_equal(roster_find(&roster, i), is_present[i] ? &is_present[i] : NULL);
    }
}

static void equal_keys_get_equal_ids_in_order_of_arrival(void **state)
{
    (void)state;
    CLEANUP(interner_release) struct interner interner = {0};
    const char zeros[KEY_COUNT] = {0};
    for (uint32_t i = 0; i < 2 * KEY_COUNT; i++)
        assert_int_equal(interner_add(&interner, zeros, i % KEY_COUNT), i % KEY_COUNT + 1);
    assert_int_equal(interner_find(&interner, "new", 3), 0);
    assert_string_equal(interner_key(&interner, interner_add_string(&interner, "new")), "new");
}

static void a_cursor_that_ran_out_stays_failed(void **state)
{
    (void)state;
    const uint8_t bytes[] = {0xe5, 0x8e, 0x26, 0x7f, 0x80};
    struct cursor in = cursor_over((struct bytes){bytes, sizeof bytes});
    assert_int_equal(cursor_uleb(&in), 0x65 + (0x0e << 7) + (0x26 << 14));
    assert_int_equal(cursor_sleb(&in), -1);
    assert_false(in.failed);
    assert_int_equal(cursor_uleb(&in), 0);
    cursor_seek(&in, 0);
    assert_int_equal(cursor_u8(&in), 0);
    assert_true(in.failed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_roster_survives_random_adds_and_removals),
        cmocka_unit_test(equal_keys_get_equal_ids_in_order_of_arrival),
        cmocka_unit_test(a_cursor_that_ran_out_stays_failed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
