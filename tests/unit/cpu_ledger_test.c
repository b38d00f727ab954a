/* cpu_ledger_test.c: recorded time follows the system's account, under the right name. */
#include "base/units.h"
#include "record/cpu_ledger.h"
#include "testing.h"

enum {
    INTERVAL_COUNT = 100
};

/* Each interval has that many 1 ms samples, and 50 ms of CPU time by the system's account. */
static struct cpu_gap run_thread(struct cpu_ledger *ledger, unsigned sample_count,
                                 unsigned lost_count, uint64_t system_ms)
{
    struct cpu_account account = {0};
    struct cpu_gap total = {0};
    for (unsigned interval = 0; interval <= INTERVAL_COUNT; interval++) {
        struct capture_cpu_time time = {.is_final = true};
        if (interval < INTERVAL_COUNT) {
            for (unsigned i = 0; i < sample_count; i++)
                cpu_ledger_weigh(ledger, &account, NS_PER_MS);
            ledger->lost_count += lost_count;
            time = (struct capture_cpu_time){.cpu_ns = 50 * NS_PER_MS,
                                             .system_ns = system_ms * NS_PER_MS};
        }
        struct cpu_gap gap = cpu_ledger_settle(ledger, &account, &time);
        total.kernel_ns += gap.kernel_ns;
        total.unsampled_ns += gap.unsampled_ns;
    }
    return total;
}

static void missing_samples_are_kernel_time_up_to_the_system_time(void **state)
{
    (void)state;
    struct cpu_ledger ledger = {.period_ns = NS_PER_MS};
    struct cpu_gap gap = run_thread(&ledger, 20, 10, 20);
    assert_int_equal(gap.kernel_ns, NS_PER_MS * INTERVAL_COUNT * 20);
    assert_int_equal(gap.unsampled_ns, NS_PER_MS * INTERVAL_COUNT * 10);
    assert_int_equal(ledger.recorded_ns, NS_PER_MS * INTERVAL_COUNT * 50);
}

static void sampled_kernel_time_is_not_added_again(void **state)
{
    (void)state;
    struct cpu_ledger ledger = {.period_ns = NS_PER_MS, .samples_kernel = true};
    struct cpu_gap gap = run_thread(&ledger, 49, 0, 20);
    assert_int_equal(gap.kernel_ns, 0);
    assert_int_equal(gap.unsampled_ns, NS_PER_MS * INTERVAL_COUNT);
}

static void time_that_a_hypervisor_took_is_paid_back(void **state)
{
    (void)state;
    struct cpu_ledger ledger = {.period_ns = NS_PER_MS};
    run_thread(&ledger, 55, 0, 0);
    uint64_t true_ns = NS_PER_MS * INTERVAL_COUNT * 50;
    assert_in_range(ledger.recorded_ns, true_ns, true_ns + true_ns / 200);
}

static void short_threads_that_share_a_timer_are_each_counted_once(void **state)
{
    (void)state;
    struct cpu_ledger ledger = {.period_ns = NS_PER_MS};
    struct capture_cpu_time quarter = {.cpu_ns = NS_PER_MS / 4, .is_final = true};
    for (unsigned thread = 0; thread < 400; thread++) {
        struct cpu_account account = {0};
        if (thread % 4 == 0)
            cpu_ledger_weigh(&ledger, &account, NS_PER_MS);
        struct cpu_gap gap = cpu_ledger_settle(&ledger, &account, &quarter);
        assert_true(thread % 4 == 0 || gap.unsampled_ns >= NS_PER_US);
    }
    assert_in_range(ledger.recorded_ns, 400 * quarter.cpu_ns, 406 * quarter.cpu_ns);
}

static void samples_that_keep_outweighing_short_threads_weigh_less(void **state)
{
    (void)state;
    struct cpu_ledger ledger = {.period_ns = 2 * NS_PER_MS};
    const struct capture_cpu_time life = {.cpu_ns = NS_PER_MS, .is_final = true};
    for (unsigned thread = 0; thread < 2000; thread++) {
        struct cpu_account account = {0};
        if (thread % 5 == 0) /* 6 ms for each 5 that were used. */
            cpu_ledger_weigh(&ledger, &account, 6 * NS_PER_MS);
        cpu_ledger_settle(&ledger, &account, &life);
    }
    assert_in_range(ledger.recorded_ns, 2000 * NS_PER_MS, 2040 * NS_PER_MS);
}

static void the_close_adds_only_what_is_missing(void **state)
{
    (void)state;
    struct cpu_ledger ledger = {
        .period_ns = NS_PER_MS, .recorded_ns = 90, .recorded_kernel_ns = 15};
    struct cpu_gap gap = cpu_ledger_close(&ledger, 80, 22);
    assert_int_equal(gap.kernel_ns, 22 - 15);
    assert_int_equal(gap.unsampled_ns, 80 + 22 - 90 - gap.kernel_ns);
    gap = cpu_ledger_close(&ledger, 10, 50);
    assert_int_equal(gap.kernel_ns + gap.unsampled_ns, 0);
}

static void a_held_gap_keeps_the_time_at_which_it_was_spent(void **state)
{
    (void)state;
    struct cpu_account account = {.unrecorded_ns = 20 * NS_PER_MS};
    cpu_account_date_gap(&account, 1 * NS_PER_S);
    account.unrecorded_ns = 40 * NS_PER_MS;
    cpu_account_date_gap(&account, 3 * NS_PER_S);
    for (uint64_t second = 4; second < 1000; second++) {
        account.unrecorded_ns = (int64_t)((second % 2 ? 40 : 36) * NS_PER_MS);
        cpu_account_date_gap(&account, second * NS_PER_S);
    }
    assert_int_equal(account.held_ns, 40 * NS_PER_MS);
    assert_int_equal(account.held_at_ns, 2 * NS_PER_S);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(missing_samples_are_kernel_time_up_to_the_system_time),
        cmocka_unit_test(sampled_kernel_time_is_not_added_again),
        cmocka_unit_test(time_that_a_hypervisor_took_is_paid_back),
        cmocka_unit_test(short_threads_that_share_a_timer_are_each_counted_once),
        cmocka_unit_test(samples_that_keep_outweighing_short_threads_weigh_less),
        cmocka_unit_test(the_close_adds_only_what_is_missing),
        cmocka_unit_test(a_held_gap_keeps_the_time_at_which_it_was_spent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
