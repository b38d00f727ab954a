#include "capture/ptrace/sample_scale.h"

#include "base/hash.h"
#include "base/units.h"
#include "testing.h"

enum {
    STEP_NS = 10000,
    PERIOD_NS = 1000000,
    PHASE_LIMIT = 4
};

enum activity {
    ASLEEP,
    QUEUED,
    IN_KERNEL,
    IN_FIRST,
    IN_SECOND,
    BETWEEN_CALLS, /* User code that is in the kernel by the time that a stop arrives. */
    ACTIVITY_COUNT
};

struct phase {
    enum activity activity;
    uint64_t step_count;
};

struct outcome {
    double true_s[ACTIVITY_COUNT], weighed_s[ACTIVITY_COUNT];
    uint64_t sample_count;
};

/* Runs a thread through a cycle of phases for 60 s, and looks at it as the tracer does. A thread
 * that is found queueing stops when it next runs. */
static struct outcome simulate(const struct phase *cycle)
{
    struct outcome outcome = {0};
    struct thread_times times = {0};
    struct sample_scale scale = sample_scale_start(PERIOD_NS, 0, &times);
    uint64_t now_ns = 0, due_ns = 0;
    bool is_wanted = false;
    for (size_t i = 0; now_ns < 60 * NS_PER_S; i++) {
        enum activity activity = cycle[i % PHASE_LIMIT].activity;
        for (uint64_t step = 0; step < cycle[i % PHASE_LIMIT].step_count; step++) {
            now_ns += STEP_NS;
            outcome.true_s[activity] += units_seconds(STEP_NS);
            times.ready_ns += activity == QUEUED ? STEP_NS : 0;
            times.system_ns += activity == IN_KERNEL ? STEP_NS : 0;
            times.cpu_ns += activity >= IN_KERNEL ? STEP_NS : 0;
            is_wanted |= now_ns >= due_ns;
            if (now_ns >= due_ns)
                due_ns = now_ns + PERIOD_NS / 2 + hash_u64(now_ns) % PERIOD_NS;
            if (!is_wanted || activity == QUEUED)
                continue;
            is_wanted = false;
            uint64_t weight_ns = 0;
            if ((activity == IN_KERNEL || activity == BETWEEN_CALLS) &&
                !sample_scale_doubts_kernel(&scale, now_ns, &times, true))
                sample_scale_count_kernel(&scale, now_ns, &times, true);
            else if (activity != ASLEEP)
                weight_ns = sample_scale_weigh(&scale, now_ns, &times);
            outcome.weighed_s[activity] += units_seconds(weight_ns);
            outcome.sample_count += weight_ns > 0;
            sample_scale_pass(&scale, now_ns, &times);
        }
    }
    return outcome;
}

static void assert_near(double value, double truth, double tolerance)
{
    if (value < truth * (1 - tolerance) || value > truth * (1 + tolerance))
        fail_msg("%f is not within %.0f%% of %f", value, 100 * tolerance, truth);
}

static void a_short_burst_keeps_its_time_beside_a_long_one(void **state)
{
    (void)state;
    struct outcome outcome =
        simulate((struct phase[]){{IN_FIRST, 20}, {ASLEEP, 300}, {IN_SECOND, 80}, {ASLEEP, 300}});
    assert_near(outcome.weighed_s[IN_FIRST], outcome.true_s[IN_FIRST], 0.08);
    assert_near(outcome.weighed_s[IN_SECOND], outcome.true_s[IN_SECOND], 0.03);
}

static void time_in_the_kernel_is_not_given_to_the_code_after_it(void **state)
{
    (void)state;
    struct outcome outcome = simulate(
        (struct phase[]){{IN_KERNEL, 500}, {IN_FIRST, 100}, {IN_SECOND, 400}, {ASLEEP, 0}});
    assert_near(outcome.weighed_s[IN_FIRST], outcome.true_s[IN_FIRST], 0.04);
    assert_near(outcome.weighed_s[IN_SECOND], outcome.true_s[IN_SECOND], 0.02);
}

static void code_between_frequent_calls_keeps_its_time(void **state)
{
    (void)state;
    struct outcome outcome = simulate(
        (struct phase[]){{IN_KERNEL, 300}, {BETWEEN_CALLS, 200}, {IN_FIRST, 500}, {ASLEEP, 0}});
    assert_near(outcome.weighed_s[IN_FIRST], outcome.true_s[IN_FIRST], 0.04);
    assert_near(outcome.weighed_s[IN_KERNEL] + outcome.weighed_s[BETWEEN_CALLS],
                outcome.true_s[BETWEEN_CALLS], 0.1);
}

static void waiting_for_a_cpu_adds_neither_time_nor_samples(void **state)
{
    (void)state;
    struct outcome outcome =
        simulate((struct phase[]){{IN_FIRST, 150}, {QUEUED, 900}, {ASLEEP, 0}, {ASLEEP, 0}});
    assert_near(outcome.weighed_s[IN_FIRST], outcome.true_s[IN_FIRST], 0.01);
    assert_near((double)outcome.sample_count, outcome.true_s[IN_FIRST] * 1000, 0.05);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_short_burst_keeps_its_time_beside_a_long_one),
        cmocka_unit_test(time_in_the_kernel_is_not_given_to_the_code_after_it),
        cmocka_unit_test(code_between_frequent_calls_keeps_its_time),
        cmocka_unit_test(waiting_for_a_cpu_adds_neither_time_nor_samples),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
