/* many_stacks_test.c: with enough stacks for every step of a fold to be shared among threads, each
 * function's times equal those found by walking every sample's stack. */
#include <stdlib.h>

#include "result_fixture.h"
#include "testing.h"

enum {
    FUNCTION_COUNT = 60, /* So few that most stacks are recursive. */
    STACK_COUNT = 100000,
    SAMPLE_COUNT = 200000,
    THREAD_COUNT = 3,
    FIRST_TID = 100,
};

struct times {
    uint64_t self_ns, total_ns;
};

struct truth {
    struct profile *profile;
    struct times times[THREAD_COUNT][FUNCTION_COUNT];
    struct stack_row stacks[STACK_COUNT + 1];
};

/* Function f is the only one at address f + 1, and is the root stack of that id. */
static void add_stacks(struct result_fixture *fixture, struct truth *truth, uint64_t *random)
{
    for (uint32_t id = 1; id <= FUNCTION_COUNT; id++) {
        char name[16];
        snprintf(name, sizeof name, "f%u", id - 1);
        assert_int_equal(result_fixture_stack(fixture, name), id);
        truth->stacks[id] = (struct stack_row){0, id};
    }
    for (uint32_t id = FUNCTION_COUNT + 1; id <= STACK_COUNT; id++) {
        truth->stacks[id] = (struct stack_row){1 + testing_random(random, id - 1),
                                               1 + testing_random(random, FUNCTION_COUNT)};
        store_batch_add(fixture->batch, TABLE_STACKS, &truth->stacks[id]);
    }
}

static void count_sample(struct truth *truth, const struct sample_row *row)
{
    struct times *times = truth->times[row->thread - 1];
    times[truth->stacks[row->stack].address - 1].self_ns += row->weight;
    bool is_counted[FUNCTION_COUNT] = {0};
    for (uint32_t id = row->stack; id; id = truth->stacks[id].parent) {
        uint32_t function = truth->stacks[id].address - 1;
        times[function].total_ns += is_counted[function] ? 0 : row->weight;
        is_counted[function] = true;
    }
}

static int make_truth(void **state)
{
    struct truth *truth = *state = calloc(1, sizeof *truth);
    struct result_fixture *fixture = result_fixture_create();
    for (uint32_t tid = FIRST_TID + 1; tid < FIRST_TID + THREAD_COUNT; tid++)
        result_fixture_thread(fixture, "other", tid, FIRST_TID);
    uint64_t random = 1;
    add_stacks(fixture, truth, &random);
    for (uint64_t i = 0; i < SAMPLE_COUNT; i++) {
        /* One stack is so hot that its sums fill their word many times. */
        const struct sample_row row = {
            .time_ns = RESULT_FIXTURE_START_NS + i,
            .weight = 1 + testing_random(&random, NS_PER_S),
            .thread = 1 + testing_random(&random, THREAD_COUNT),
            .event = RESULT_FIXTURE_CLOCK_EVENT,
            .stack = i % 8 ? 1 + testing_random(&random, STACK_COUNT) : STACK_COUNT,
        };
        store_batch_add(fixture->batch, TABLE_SAMPLES, &row);
        count_sample(truth, &row);
    }
    truth->profile = result_fixture_open(fixture);
    return 0;
}

static int free_truth(void **state)
{
    profile_close(((struct truth *)*state)->profile);
    free(*state);
    return 0;
}

static struct times true_times(const struct truth *truth, const struct report *report, size_t row)
{
    long function = strtol(result_fixture_cell(report, row, "function").text + 1, NULL, 10);
    if (report_find_column(report, "thread") != SIZE_MAX) {
        const char *thread = result_fixture_cell(report, row, "thread").text;
        return truth->times[strtol(strchr(thread, '(') + 1, NULL, 10) - FIRST_TID][function];
    }
    struct times sum = {0};
    for (size_t thread = 0; thread < THREAD_COUNT; thread++) {
        sum.self_ns += truth->times[thread][function].self_ns;
        sum.total_ns += truth->times[thread][function].total_ns;
    }
    return sum;
}

static void assert_true_times(const struct truth *truth, const char *view, const char *keys,
                              size_t top_row_count)
{
    CLEANUP(report_cleanup)
    struct report *report = ASK(truth->profile, view, "group-by", keys, "min-percent", "0.1");
    for (size_t row = 0; row < report->rows.count; row++) {
        if (report->rows.items[row].depth > 0)
            continue;
        struct times times = true_times(truth, report, row);
        assert_int_equal(result_fixture_cell(report, row, "self_s").integer, times.self_ns);
        assert_int_equal(result_fixture_cell(report, row, "total_s").integer, times.total_ns);
        top_row_count--;
    }
    assert_int_equal(top_row_count, 0);
}

static void flat_sums_count_each_sample_once(void **state)
{
    assert_true_times(*state, "hotspots", "function", FUNCTION_COUNT);
    assert_true_times(*state, "hotspots", "thread,function", (size_t)THREAD_COUNT * FUNCTION_COUNT);
}

static void a_tree_counts_each_sample_once(void **state)
{
    assert_true_times(*state, "bottom-up", "function", FUNCTION_COUNT);
    assert_true_times(*state, "bottom-up", "thread,function",
                      (size_t)THREAD_COUNT * FUNCTION_COUNT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(flat_sums_count_each_sample_once),
        cmocka_unit_test(a_tree_counts_each_sample_once),
    };
    return cmocka_run_group_tests(tests, make_truth, free_truth);
}
