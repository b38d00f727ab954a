/* many_blocks_test.c: sums over results of many blocks, which several threads share, against sums
 * that are kept while the rows are made. */
#include <stdlib.h>

#include "annotation_fixture.h"
#include "base/leb.h"
#include "store/verification.h"
#include "testing.h"

enum {
    ROW_COUNT = 120000,
    STEP_NS = 1000,
    THREAD_COUNT = 5,
    FUNCTION_COUNT = 300,
    /* More than a thread's cache of verdicts holds. */
    CPU_COUNT = 30000,
    FIRST_KEPT = 20011,
    END_OF_KEPT = 90001,
};

static const char from_s[] = "0.020011", to_s[] = "0.090001";

struct sum {
    uint64_t weight_ns, count;
};

struct samples {
    struct profile *profile;
    struct sum by_function[FUNCTION_COUNT], of_thread_in_range[FUNCTION_COUNT], by_cpu[CPU_COUNT];
};

static void add_to(struct sum *sum, uint64_t weight_ns)
{
    sum->weight_ns += weight_ns;
    sum->count++;
}

/* Some weights fill a slot's sum after a few rows, and some alone. */
static uint64_t random_weight(uint64_t *random)
{
    return 1 + testing_random(random, UINT64_C(1) << (10 + testing_random(random, 32)));
}

static int make_samples(void **state)
{
    struct samples *samples = *state = calloc(1, sizeof *samples);
    struct result_fixture *fixture = result_fixture_create();
    for (uint32_t thread = 2; thread <= THREAD_COUNT; thread++)
        result_fixture_thread(fixture, "worker", 100 + thread, 100);
    uint64_t random = 1;
    for (uint64_t i = 1; i <= ROW_COUNT; i++) {
        unsigned function = (unsigned)testing_random(&random, FUNCTION_COUNT);
        char stack[32];
        snprintf(stack, sizeof stack, "%u", function);
        struct sample_row row = {.time_ns = i * STEP_NS, .weight = random_weight(&random)};
        row.thread = 1 + (uint32_t)testing_random(&random, THREAD_COUNT);
        row.cpu = (uint32_t)testing_random(&random, CPU_COUNT);
        row.flags = i % 7 == 0 ? SAMPLE_STITCHED : 0;
        result_fixture_add_row(fixture, stack, row);
        add_to(&samples->by_function[function], row.weight);
        add_to(&samples->by_cpu[row.cpu], row.weight);
        if (row.thread == 2 && i >= FIRST_KEPT && i < END_OF_KEPT)
            add_to(&samples->of_thread_in_range[function], row.weight);
    }
    samples->profile = result_fixture_open(fixture);
    return 0;
}

static int free_samples(void **state)
{
    profile_close(((struct samples *)*state)->profile);
    free(*state);
    return 0;
}

/* The key's cell is the index, as a number or as text. Frees the report. */
static void expect_sums(struct report *report, const char *key, const struct sum *sums,
                        size_t count)
{
    size_t used_count = 0;
    for (size_t i = 0; i < count; i++)
        used_count += sums[i].count > 0;
    assert_int_equal(report->rows.count, used_count);
    for (size_t row = 0; row < report->rows.count; row++) {
        struct cell cell = result_fixture_cell(report, row, key);
        const struct sum *sum =
            &sums[cell.type == CELL_TEXT ? strtol(cell.text, NULL, 10) : cell.integer];
        assert_int_equal(result_fixture_cell(report, row, "self_s").integer, sum->weight_ns);
        assert_int_equal(result_fixture_cell(report, row, "samples").integer, sum->count);
    }
    report_destroy(report);
}

static void every_sample_counts_once_whatever_it_weighs(void **state)
{
    const struct samples *samples = *state;
    expect_sums(ASK(samples->profile, "hotspots"), "function", samples->by_function,
                FUNCTION_COUNT);
}

static void a_range_cuts_blocks_at_the_very_sample(void **state)
{
    const struct samples *samples = *state;
    expect_sums(
        ASK(samples->profile, "hotspots", "filter", "thread=102", "from", from_s, "to", to_s),
        "function", samples->of_thread_in_range, FUNCTION_COUNT);
}

static void more_groups_than_a_cache_holds_stay_apart(void **state)
{
    const struct samples *samples = *state;
    expect_sums(ASK(samples->profile, "hotspots", "group-by", "cpu"), "cpu", samples->by_cpu,
                CPU_COUNT);
}

/* Instance i lasts i % 900 + 1 ns, is "odd" or "even", and holds a sample that weighs i. */
static struct profile *make_tasks(bool has_bad_task_stack)
{
    struct result_fixture *fixture = result_fixture_create();
    for (uint64_t i = 1; i <= ROW_COUNT; i++) {
        struct task_row task = {i * STEP_NS, i % 900 + 1, .id = i};
        task.type = annotation_fixture_type(fixture, i % 2 ? "odd" : "even", "d", TASK_KIND_TASK);
        annotation_fixture_add_task(fixture, task);
        store_batch_add(fixture->batch, TABLE_TASK_STACKS,
                        &(struct task_stack_row){has_bad_task_stack && i == ROW_COUNT ? i : 0,
                                                 task.type, .task = i});
        result_fixture_add_row(fixture, "main",
                               (struct sample_row){i * STEP_NS, i, .task_stack = (uint32_t)i});
    }
    return result_fixture_open(fixture);
}

static void tasks_that_are_alike_sum_as_they_do_one_by_one(void **state)
{
    (void)state;
    uint64_t count = 0, total_ns = 0, cpu_ns = 0, slowest = 0;
    for (uint64_t i = FIRST_KEPT; i < END_OF_KEPT; i += 2) {
        count++;
        total_ns += i % 900 + 1;
        cpu_ns += i;
        slowest = !slowest || i % 900 > slowest % 900 ? i : slowest;
    }
    CLEANUP(profile_cleanup) struct profile *profile = make_tasks(false);
    /* The second looks for parents, and so tests every task. */
    const char *const filters[] = {"own_task=odd", "task=odd"};
    for (size_t i = 0; i < COUNT_OF(filters); i++) {
        CLEANUP(report_cleanup)
        struct report *report =
            ASK(profile, "tasks", "filter", filters[i], "from", from_s, "to", to_s);
        assert_int_equal(report->rows.count, 1);
        assert_int_equal(result_fixture_cell(report, 0, "count").integer, count);
        assert_int_equal(result_fixture_cell(report, 0, "total_s").integer, total_ns);
        assert_int_equal(result_fixture_cell(report, 0, "cpu_s").integer, cpu_ns);
        assert_int_equal(result_fixture_cell(report, 0, "slowest_id").integer, slowest);
    }
    CLEANUP(report_cleanup)
    struct report *sampled =
        ASK(profile, "hotspots", "filter", "task=odd", "from", from_s, "to", to_s);
    assert_int_equal(result_fixture_cell(sampled, 0, "self_s").integer, cpu_ns);
}

static void a_task_stack_that_is_its_own_parent_is_told_of(void **state)
{
    (void)state;
    CLEANUP(profile_cleanup) struct profile *profile = make_tasks(true);
    CLEANUP(report_cleanup) struct report *by_task = ASK(profile, "hotspots", "group-by", "task");
    assert_true(result_fixture_warns(by_task, "task_stacks cannot be read"));
    CLEANUP(report_cleanup)
    struct report *by_instance = ASK(profile, "hotspots", "filter", "instance=1");
    assert_true(result_fixture_warns(by_instance, "'task_stacks' is malformed"));
    size_t part_count = 0;
    CLEANUP(error_cleanup)
    struct error *error = store_reader_verify(profile_parts(profile, &part_count)->reader);
    assert_non_null(error);
}

static void numbers_of_every_length_come_back_and_a_cut_one_fails(void **state)
{
    (void)state;
    enum {
        COUNT = 500
    };
    uint64_t random = 1, numbers[COUNT], taken[COUNT];
    for (unsigned bit_limit = 1; bit_limit <= 64; bit_limit++) {
        char bytes[COUNT * LEB_LIMIT_BYTES], *end = bytes;
        for (size_t i = 0; i < COUNT; i++) {
            unsigned shift = 63 - (unsigned)testing_random(&random, bit_limit);
            numbers[i] = testing_random(&random, UINT64_MAX) >> shift;
            end = leb_put(end, numbers[i]);
        }
        struct cursor in = cursor_over((struct bytes){(uint8_t *)bytes, (size_t)(end - bytes)}),
                      cut = in;
        leb_take_many(&in, 77, taken);
        leb_take_many(&in, COUNT - 77, taken + 77);
        assert_true(!in.failed && cursor_left(&in) == 0);
        assert_memory_equal(taken, numbers, sizeof numbers);
        cut.size_bytes--;
        leb_take_many(&cut, COUNT, taken);
        assert_true(cut.failed);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_sample_counts_once_whatever_it_weighs),
        cmocka_unit_test(a_range_cuts_blocks_at_the_very_sample),
        cmocka_unit_test(more_groups_than_a_cache_holds_stay_apart),
        cmocka_unit_test(tasks_that_are_alike_sum_as_they_do_one_by_one),
        cmocka_unit_test(a_task_stack_that_is_its_own_parent_is_told_of),
        cmocka_unit_test(numbers_of_every_length_come_back_and_a_cut_one_fails),
    };
    return cmocka_run_group_tests(tests, make_samples, free_samples);
}
