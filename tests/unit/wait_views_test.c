/* wait_views_test.c: the views of the threading analysis, on rows whose sums are known. */
#include "result_fixture.h"
#include "testing.h"

#define MS(count) ((count)*NS_PER_MS)
#define LOCKING "main;take@a.c:3|std::mutex::lock@/usr/include/mutex:9;/usr/lib/libc.so.6!futex"

static void add_wait(struct result_fixture *fixture, const char *stack, struct wait_row row)
{
    row.start_ns += RESULT_FIXTURE_START_NS;
    row.duration_ns = row.duration_ns ? row.duration_ns : row.wait_ns + row.ready_ns;
    row.stack = result_fixture_stack(fixture, stack);
    store_batch_add(fixture->batch, TABLE_WAITS, &row);
}

/* On one CPU, `main` runs for all of 100 ms. The worker waits once for a mutex for 50 ms, is ready
 * for 10, and spends the rest in short sleeps and the delays after them. */
static struct profile *open_two_threads(void)
{
    struct result_fixture *fixture = result_fixture_create();
    store_batch_set_statistic(fixture->batch, STATISTIC_THREADING, THREADING_EXACT);
    store_batch_set_statistic(fixture->batch, STATISTIC_USABLE_CPU_COUNT, 1);
    store_batch_add(fixture->batch, TABLE_WAIT_OBJECTS, &(struct wait_object_row){.name = "gate"});
    for (int i = 0; i < 100; i++)
        result_fixture_add(fixture, i < 30 ? "main;fill" : "main;sort", MS(1));
    struct wait_row row = {.thread = result_fixture_thread(fixture, "worker", 101, 100),
                           .wait_ns = MS(30),
                           .count = 1,
                           .reason = REASON_MUTEX,
                           .object = 1,
                           .holder = 1,
                           .holder_stack = result_fixture_stack(fixture, "main;fill")};
    add_wait(fixture, LOCKING, row);
    row.start_ns = MS(30), row.wait_ns = MS(20), row.ready_ns = MS(10), row.count = 0;
    row.holder_stack = result_fixture_stack(fixture, "main;sort");
    add_wait(fixture, LOCKING, row);
    add_wait(fixture, "main;nap",
             (struct wait_row){MS(60), MS(40), MS(32), MS(8), 400, row.thread,
                               .reason = REASON_SLEEP, .flags = WAIT_MERGED | WAIT_ESTIMATED});
    return result_fixture_open(fixture);
}

static int64_t number_of(const struct report *report, const char *key, const char *value,
                         const char *column)
{
    return result_fixture_cell(report, result_fixture_find_row(report, key, value), column).integer;
}

static void a_wait_in_several_rows_counts_once_under_the_users_function(void **state)
{
    (void)state;
    CLEANUP(profile_cleanup) struct profile *profile = open_two_threads();
    CLEANUP(report_cleanup) struct report *waits = ASK(profile, "waits");
    assert_int_equal(number_of(waits, "function", "take", "wait_s"), MS(30 + 20));
    assert_int_equal(number_of(waits, "function", "take", "count"), 1);
    assert_int_equal(number_of(waits, "function", "nap", "estimated_s"), MS(32));

    CLEANUP(report_cleanup) struct report *locks = ASK(profile, "locks");
    assert_int_equal(number_of(locks, "holder", "main;fill", "wait_s"), MS(30));
    assert_int_equal(number_of(locks, "holder", "main;sort", "wait_s"), MS(20));
    assert_int_equal(number_of(locks, "holder", "main;sort", "count"), 1);
}

static void a_range_cuts_long_waits_and_shares_merged_ones(void **state)
{
    (void)state;
    CLEANUP(profile_cleanup) struct profile *profile = open_two_threads();
    CLEANUP(report_cleanup)
    struct report *waits = ASK(profile, "waits", "from", "0.045", "to", "0.07");
    assert_int_equal(number_of(waits, "function", "take", "wait_s"), MS(50 - 45));
    assert_int_equal(number_of(waits, "function", "take", "ready_s"), MS(10));
    assert_int_equal(number_of(waits, "function", "take", "count"), 1);
    assert_int_equal(number_of(waits, "function", "nap", "wait_s"), MS(32) / 4);
    assert_int_equal(number_of(waits, "function", "nap", "count"), 400 / 4);
}

static void ready_threads_are_neither_serial_nor_in_use(void **state)
{
    (void)state;
    CLEANUP(profile_cleanup) struct profile *profile = open_two_threads();
    CLEANUP(report_cleanup) struct report *summary = ASK(profile, "summary", "to", "0.1");
    assert_int_equal(number_of(summary, "name", "cores_1_s", "value"), MS(100));
    assert_int_equal(number_of(summary, "name", "oversubscribed_s", "value"), MS(10 + 8));
    assert_int_equal(number_of(summary, "name", "serial_s", "value"), MS(50 + 32));

    CLEANUP(report_cleanup) struct report *serial = ASK(profile, "serial");
    assert_int_equal(number_of(serial, "function", "fill", "duration_s"), MS(50));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wait_in_several_rows_counts_once_under_the_users_function),
        cmocka_unit_test(a_range_cuts_long_waits_and_shares_merged_ones),
        cmocka_unit_test(ready_threads_are_neither_serial_nor_in_use),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
