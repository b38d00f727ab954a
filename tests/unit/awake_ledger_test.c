#include "capture/ptrace/awake_ledger.h"

#include "base/hash.h"
#include "base/units.h"
#include "testing.h"

enum {
    STEP_NS = 10000,
    LOOK_STEPS = 200,
    TOTAL_STEPS = 2000000
};

/* A thread is awake and blocked in turn. Gives its blocked time as the looks tell it, to the truth.
 * A `starved` tracer gets no CPU while the thread is awake. */
static double told_share(uint64_t awake_steps, uint64_t blocked_steps, bool is_starved)
{
    struct awake_ledger ledger = {0};
    struct thread_times times = {0};
    uint64_t due = 0, looked_ns = 0, looked_cpu_ns = 0, told_ns = 0, true_ns = 0;
    bool was_blocked = false;
    for (uint64_t step = 1; step < TOTAL_STEPS; step++) {
        uint64_t now_ns = step * STEP_NS;
        bool is_blocked = step % (awake_steps + blocked_steps) >= awake_steps;
        *(is_blocked ? &true_ns : &times.cpu_ns) += STEP_NS;
        if (step < due || (is_starved && !is_blocked))
            continue;
        due = step + LOOK_STEPS / 2 + hash_u64(step) % LOOK_STEPS;
        bool has_run = times.cpu_ns != looked_cpu_ns;
        if (has_run && is_blocked)
            awake_ledger_block(&ledger, now_ns, &times);
        else if (has_run && was_blocked)
            awake_ledger_wake(&ledger, now_ns);
        if (was_blocked)
            told_ns += now_ns - looked_ns;
        if (was_blocked && has_run)
            told_ns -= awake_ledger_take(&ledger, now_ns - looked_ns);
        was_blocked = is_blocked;
        looked_ns = now_ns;
        looked_cpu_ns = times.cpu_ns;
    }
    return (double)told_ns / (double)true_ns;
}

static void looks_that_always_find_it_blocked_are_corrected(void **state)
{
    (void)state;
    assert_float_equal(told_share(70, 110, true), 1, 0.02);
    assert_float_equal(told_share(400, 500, true), 1, 0.02);
}

static void fair_looks_are_not_corrected_twice(void **state)
{
    (void)state;
    assert_float_equal(told_share(70, 110, false), 1, 0.02);
    assert_float_equal(told_share(400, 500, false), 1, 0.02);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(looks_that_always_find_it_blocked_are_corrected),
        cmocka_unit_test(fair_looks_are_not_corrected_twice),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
