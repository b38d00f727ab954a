/* cache_test.c: the server's cache, and the deadline that it gives to a query. */
#include <stdlib.h>

#include "base/memory.h"
#include "base/os_thread.h"
#include "result_fixture.h"
#include "server/cache.h"
#include "testing.h"

/* Making "slow" waits until the test lets it end. Making "wrong" fails. */
static struct {
    struct os_monitor *monitor;
    bool slow_has_begun, slow_may_end;
    _Atomic int made_count, destroyed_count;
} workshop;

static void set_flag(bool *flag)
{
    os_monitor_lock(workshop.monitor);
    *flag = true;
    os_monitor_wake_all(workshop.monitor);
    os_monitor_unlock(workshop.monitor);
}

static void await_flag(const bool *flag)
{
    os_monitor_lock(workshop.monitor);
    while (!*flag)
        os_monitor_wait(workshop.monitor);
    os_monitor_unlock(workshop.monitor);
}

static struct error *make(const struct profile *profile, struct parameters *parameters, void **out)
{
    (void)profile;
    const char *name = parameters->list.items[0].name;
    workshop.made_count++;
    if (strcmp(name, "wrong") == 0)
        return error_new(ERROR_USAGE, "it is wrong");
    if (strcmp(name, "slow") == 0) {
        set_flag(&workshop.slow_has_begun);
        await_flag(&workshop.slow_may_end);
    }
    *out = memory_copy_string(name);
    return NULL;
}

static void destroy(void *value)
{
    workshop.destroyed_count++;
    free(value);
}

static int set_up(void **state)
{
    static const struct cache_kind kind = {2, make, destroy, .has_no_time_limit = true};
    workshop.monitor = os_monitor_create();
    workshop.made_count = workshop.destroyed_count = 0;
    *state = cache_create(&kind, NULL);
    return 0;
}

static int tear_down(void **state)
{
    cache_destroy(*state);
    os_monitor_destroy(workshop.monitor);
    return 0;
}

static struct error *borrow(struct cache *cache, const char *name, struct cache_loan *out)
{
    CLEANUP(parameters_release) struct parameters parameters = {0};
    TRY(parameters_parse(name, &parameters));
    return cache_borrow(cache, &parameters, out);
}

static struct error *use(struct cache *cache, const char *name)
{
    CLEANUP(cache_loan_release) struct cache_loan loan = {0};
    TRY(borrow(cache, name, &loan));
    return strcmp(loan.value, name) == 0 ? NULL : error_new(ERROR_FAILED, "it gave another value");
}

static void use_slow(void *cache)
{
    error_destroy(use(cache, "slow"));
}

static void a_slow_value_holds_up_no_other_and_is_made_once(void **state)
{
    struct os_thread *threads[3] = {0};
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        assert_ok(os_thread_start(use_slow, *state, &threads[i]));
    await_flag(&workshop.slow_has_begun);
    assert_ok(use(*state, "quick"));
    set_flag(&workshop.slow_may_end);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        os_thread_join(threads[i]);
    assert_int_equal(workshop.made_count, 2);
}

static void the_least_recent_value_goes_once_it_is_returned(void **state)
{
    struct cache_loan first = {0};
    assert_ok(borrow(*state, "first", &first));
    assert_ok(use(*state, "second"));
    assert_ok(use(*state, "third"));
    assert_ok(use(*state, "second"));
    assert_int_equal(workshop.made_count, 3);
    assert_string_equal(first.value, "first");
    assert_int_equal(workshop.destroyed_count, 0);
    cache_loan_release(&first);
    assert_int_equal(workshop.destroyed_count, 1);
}

static void a_failure_is_not_kept(void **state)
{
    assert_fails(use(*state, "wrong"), "it is wrong");
    assert_fails(use(*state, "wrong"), "it is wrong");
    assert_int_equal(workshop.made_count, 2);
}

static void a_scan_ends_at_its_deadline(void **state)
{
    (void)state;
    struct result_fixture *fixture = result_fixture_create();
    result_fixture_add(fixture, "main", NS_PER_MS);
    CLEANUP(profile_cleanup) struct profile *profile = result_fixture_open(fixture);
    CLEANUP(arena_release) struct arena arena = {0};
    for (int is_late = 0; is_late <= 1; is_late++) {
        const struct profile *limited =
            profile_with_deadline(profile, is_late ? 1 : UINT64_MAX, &arena);
        CLEANUP(profile_scan_release)
        struct profile_scan scan = {limited, TABLE_SAMPLES, .to_ns = UINT64_MAX};
        assert_int_equal(profile_scan_next(&scan), !is_late);
        assert_int_equal(profile_is_overdue(limited), is_late);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_slow_value_holds_up_no_other_and_is_made_once, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(the_least_recent_value_goes_once_it_is_returned, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(a_failure_is_not_kept, set_up, tear_down),
        cmocka_unit_test(a_scan_ends_at_its_deadline),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
