/* task_model_test.c: the views and keys of tasks and frames against a naive model, on random runs.
 */
#include <stdlib.h>

#include "annotation_fixture.h"
#include "testing.h"

enum {
    SEED_COUNT = 8,
    THREAD_COUNT = 2,
    RUN_NS = 40000,
    FRAME_NS = 150,
    DEPTH_LIMIT = 4,
    LEVEL_COUNT = 3,
    SAMPLE_NS = 7
};

static const char *const names[] = {"load", "parse", "draw", "wait"};

struct model_task {
    struct task_row row;
    const char *name;
    uint64_t level; /* 0 for none. */
};

struct model_sample {
    uint64_t time_ns;
    uint64_t task; /* The innermost, or 0. */
};

struct model {
    struct result_fixture *fixture;
    struct profile *profile;
    uint64_t seed;
    VEC(struct model_task) tasks; /* By id. */
    VEC(struct frame_row) frames;
    VEC(struct model_sample) samples;
};

static void add_sample(struct model *model, uint32_t thread, uint64_t time_ns, uint64_t task,
                       uint32_t task_stack)
{
    static const char *const stacks[] = {"main;a", "main;a;b", "main;/usr/lib/libc.so.6!memcpy"};
    result_fixture_add_row(
        model->fixture, stacks[testing_random(&model->seed, COUNT_OF(stacks))],
        (struct sample_row){time_ns, SAMPLE_NS, .thread = thread, .task_stack = task_stack});
    VEC_PUSH(&model->samples, (struct model_sample){time_ns, task});
}

/* Runs one task at `*now_ns`, with its samples and children. Gives its duration. */
static uint64_t run_task(struct model *model, uint32_t thread, uint64_t parent, uint32_t outer,
                         unsigned depth, uint64_t *now_ns)
{
    struct model_task task = {
        .row = {.start_ns = *now_ns, .id = model->tasks.count, .parent = parent, .thread = thread},
        .name = names[testing_random(&model->seed, COUNT_OF(names))],
        .level = testing_random(&model->seed, LEVEL_COUNT),
    };
    task.row.type = annotation_fixture_type(model->fixture, task.name, "app", TASK_KIND_TASK);
    VEC_PUSH(&model->tasks, task);
    uint32_t stack = annotation_fixture_task_stack(model->fixture, outer, &task.row);
    for (uint64_t steps = testing_random(&model->seed, 5); steps > 0; steps--) {
        *now_ns += 1 + testing_random(&model->seed, 40);
        if (depth < DEPTH_LIMIT && testing_random(&model->seed, 2))
            task.row.nested_ns += run_task(model, thread, task.row.id, stack, depth + 1, now_ns);
        else
            add_sample(model, thread, (*now_ns)++, task.row.id, stack);
    }
    task.row.duration_ns = *now_ns - task.row.start_ns;
    model->tasks.items[task.row.id] = task;
    annotation_fixture_add_task(model->fixture, task.row);
    if (task.level)
        annotation_fixture_add_metadata(
            model->fixture, "level",
            (struct metadata_row){*now_ns, task.row.id, .number = task.level});
    return task.row.duration_ns;
}

static void model_build(uint64_t seed, struct model *model)
{
    *model = (struct model){.fixture = result_fixture_create(), .seed = seed};
    VEC_EXTEND(&model->tasks, 1);
    result_fixture_thread(model->fixture, "worker", 101, 100);
    for (uint32_t thread = 1; thread <= THREAD_COUNT; thread++) {
        for (uint64_t now_ns = 1; now_ns < RUN_NS;) {
            add_sample(model, thread, now_ns++, 0, 0);
            run_task(model, thread, 0, 0, 1, &now_ns);
        }
    }
    for (uint64_t now_ns = FRAME_NS; now_ns < RUN_NS; now_ns += testing_random(&model->seed, 9)) {
        struct frame_row frame = {now_ns, 1 + testing_random(&model->seed, 2 * FRAME_NS),
                                  model->tasks.count + model->frames.count,
                                  .number = model->frames.count + 1};
        annotation_fixture_add_frame(model->fixture, "loop", *VEC_PUSH(&model->frames, frame));
        now_ns += frame.duration_ns;
    }
    model->profile = result_fixture_open(model->fixture);
}

static void model_release(struct model *model)
{
    profile_close(model->profile);
    vec_release(&model->tasks);
    vec_release(&model->frames);
    vec_release(&model->samples);
}

static void on_random_runs(void (*check)(const struct model *model))
{
    for (uint64_t seed = 1; seed <= SEED_COUNT; seed++) {
        CLEANUP(model_release) struct model model = {0};
        model_build(seed, &model);
        check(&model);
    }
}

static int64_t number_at(const struct report *report, size_t row, const char *column)
{
    return result_fixture_cell(report, row, column).integer;
}

/* Frees the report. */
static int64_t sum_of(struct report *report, const char *column)
{
    int64_t sum = 0;
    for (size_t row = 0; row < report->rows.count; row++)
        sum += number_at(report, row, column);
    report_destroy(report);
    return sum;
}

static bool is_in(const struct model *model, uint64_t id, const char *name)
{
    while (id && model->tasks.items[id].name != name)
        id = model->tasks.items[id].row.parent;
    return id != 0;
}

static uint64_t cpu_in(const struct model *model, const char *name)
{
    uint64_t cpu_ns = 0;
    VEC_EACH(sample, &model->samples)
        cpu_ns += is_in(model, sample->task, name) ? SAMPLE_NS : 0;
    return cpu_ns;
}

static int compare_numbers(const void *a, const void *b)
{
    return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

static void check_statistics(const struct model *model)
{
    CLEANUP(report_cleanup) struct report *report = ASK(model->profile, "tasks");
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        CLEANUP(vec_release) VEC(uint64_t) sorted = {0};
        uint64_t total_ns = 0, nested_ns = 0;
        VEC_EACH(task, &model->tasks) {
            if (task->name != names[i])
                continue;
            total_ns += *VEC_PUSH(&sorted, task->row.duration_ns);
            nested_ns += task->row.nested_ns;
        }
        VEC_SORT(&sorted, compare_numbers);
        size_t row = result_fixture_find_row(report, "task", names[i]), count = sorted.count;
        assert_int_equal(number_at(report, row, "count"), count);
        assert_int_equal(number_at(report, row, "total_s"), total_ns);
        assert_int_equal(number_at(report, row, "self_s"), total_ns - nested_ns);
        assert_int_equal(number_at(report, row, "cpu_s"), cpu_in(model, names[i]));
        const struct {
            const char *column;
            size_t rank;
        } ranks[] = {{"min_s", 0},
                     {"p50_s", (count - 1) / 2},
                     {"p99_s", count - 1 - count / 100},
                     {"max_s", count - 1}};
        for (size_t j = 0; j < COUNT_OF(ranks) && sorted.items; j++)
            assert_int_equal(number_at(report, row, ranks[j].column), sorted.items[ranks[j].rank]);
        assert_int_equal(model->tasks.items[number_at(report, row, "slowest_id")].row.duration_ns,
                         number_at(report, row, "max_s"));
    }
}

static void check_filter_on_task(const struct model *model)
{
    const struct profile *profile = model->profile;
    int64_t whole_ns = model->samples.count * SAMPLE_NS, own_count = 0, nested_count = 0;
    assert_int_equal(sum_of(ASK(profile, "hotspots", "filter", "task=load"), "self_s"),
                     cpu_in(model, names[0]));
    assert_int_equal(sum_of(ASK(profile, "top-down", "filter", "task!=load"), "self_s"),
                     whole_ns - cpu_in(model, names[0]));
    VEC_EACH(task, &model->tasks) {
        own_count += task->name == names[0];
        nested_count += is_in(model, task->row.id, names[0]);
    }
    assert_int_equal(sum_of(ASK(profile, "tasks", "filter", "task=load"), "count"), nested_count);
    assert_int_equal(sum_of(ASK(profile, "tasks", "filter", "own_task=load"), "count"), own_count);
}

static void check_groupings(const struct model *model)
{
    static const char *const groupings[] = {"task", "domain,frame", "meta.level,thread",
                                            "frame_s,region,group", "hitch,kind,fiber,track"};
    static const char *const modes[] = {"all", "user", "user+1"};
    int64_t self_ns = sum_of(ASK(model->profile, "instances"), "self_s");
    for (size_t i = 0; i < COUNT_OF(groupings); i++) {
        assert_int_equal(sum_of(ASK(model->profile, "tasks", "group-by", groupings[i]), "self_s"),
                         self_ns);
        assert_int_equal(sum_of(ASK(model->profile, i % 2 ? "hotspots" : "top-down", "group-by",
                                    groupings[i], "stack-mode", modes[i % COUNT_OF(modes)]),
                                "self_s"),
                         model->samples.count * SAMPLE_NS);
    }
    assert_int_equal(
        sum_of(ASK(model->profile, "tasks", "to", "0.00002"), "count") +
            sum_of(ASK(model->profile, "tasks", "from", "0.00002", "filter", "task~."), "count"),
        model->tasks.count - 1);
}

static void check_metadata_of_samples(const struct model *model)
{
    uint64_t times_ns[LEVEL_COUNT] = {0};
    VEC_EACH(sample, &model->samples) {
        const struct model_task *task = &model->tasks.items[sample->task];
        while (task->row.id && !task->level)
            task = &model->tasks.items[task->row.parent];
        times_ns[task->level] += SAMPLE_NS;
    }
    CLEANUP(report_cleanup)
    struct report *report = ASK(model->profile, "hotspots", "group-by", "meta.level");
    assert_int_equal(report->rows.count, LEVEL_COUNT);
    for (size_t row = 0; row < LEVEL_COUNT; row++)
        assert_int_equal(number_at(report, row, "self_s"),
                         times_ns[number_at(report, row, "meta.level")]);
}

static uint64_t cpu_in_frame(const struct model *model, const struct frame_row *frame)
{
    uint64_t cpu_ns = 0;
    VEC_EACH(sample, &model->samples) {
        if (sample->time_ns - frame->start_ns < frame->duration_ns)
            cpu_ns += SAMPLE_NS;
    }
    return cpu_ns;
}

static void check_frames(const struct model *model)
{
    CLEANUP(report_cleanup)
    struct report *report = ASK(model->profile, "hotspots", "group-by", "frame");
    for (size_t row = 0; row < report->rows.count; row++) {
        int64_t number = number_at(report, row, "frame");
        if (number)
            assert_int_equal(number_at(report, row, "self_s"),
                             cpu_in_frame(model, &model->frames.items[number - 1]));
    }
    uint64_t times_ns[2] = {0}, counts[2] = {0}, long_ns = 0;
    VEC_EACH(frame, &model->frames) {
        size_t slower_count = 0;
        VEC_EACH(other, &model->frames)
            slower_count += other->duration_ns > frame->duration_ns ||
                            (other->duration_ns == frame->duration_ns && other > frame);
        bool is_slow = slower_count * 100 < model->frames.count;
        times_ns[is_slow] += cpu_in_frame(model, frame);
        counts[is_slow]++;
        long_ns += frame->duration_ns > FRAME_NS ? cpu_in_frame(model, frame) : 0;
    }
    assert_int_equal(sum_of(ASK(model->profile, "hotspots", "filter", "frame_s>150e-9"), "self_s"),
                     long_ns);
    assert_int_equal(sum_of(ASK(model->profile, "hitches", "group-by", "process"), "delta_s"),
                     times_ns[1] / MAX(counts[1], 1) - times_ns[0] / MAX(counts[0], 1));
}

static bool has_path(const struct model *model, uint64_t id, const char *const *path, size_t length)
{
    for (; id && length > 0; id = model->tasks.items[id].row.parent) {
        if (strcmp(model->tasks.items[id].name, path[--length]) != 0)
            return false;
    }
    return id == 0 && length == 0;
}

static void check_tree(const struct model *model)
{
    CLEANUP(report_cleanup) struct report *report = ASK(model->profile, "task-tree");
    const char *path[DEPTH_LIMIT] = {0};
    size_t listed_count = 0;
    for (size_t row = 0; row < report->rows.count; row++) {
        size_t depth = number_at(report, row, "depth"), count = 0;
        assert_true(depth < DEPTH_LIMIT);
        path[depth] = result_fixture_cell(report, row, "task").text;
        VEC_EACH(task, &model->tasks)
            count += has_path(model, task->row.id, path, depth + 1);
        assert_int_equal(number_at(report, row, "count"), count);
        listed_count += count;
    }
    assert_int_equal(listed_count, model->tasks.count - 1);
}

static void check_limit(const struct model *model)
{
    static const char *const orders[] = {"duration_s", "start_s:desc", "task", "meta.level"};
    for (size_t i = 0; i < COUNT_OF(orders); i++) {
        CLEANUP(report_cleanup)
        struct report *all = ASK(model->profile, "instances", "sort", orders[i]);
        CLEANUP(report_cleanup)
        struct report *first = ASK(model->profile, "instances", "sort", orders[i], "limit", "9");
        assert_int_equal(all->rows.count, model->tasks.count - 1);
        assert_int_equal(first->rows.count, 9);
        for (size_t row = 0; row < first->rows.count; row++)
            assert_int_equal(number_at(first, row, "id"), number_at(all, row, "id"));
    }
}

#define TEST_ON_RANDOM_RUNS(name, check) \
    static void name(void **state)       \
    {                                    \
        (void)state;                     \
        on_random_runs(check);           \
    }

TEST_ON_RANDOM_RUNS(statistics_are_exact_and_recursion_counts_its_cpu_time_once, check_statistics)
TEST_ON_RANDOM_RUNS(a_filter_on_a_task_includes_those_nested_in_it, check_filter_on_task)
TEST_ON_RANDOM_RUNS(no_grouping_range_or_stack_mode_changes_a_total, check_groupings)
TEST_ON_RANDOM_RUNS(a_sample_has_the_innermost_metadata, check_metadata_of_samples)
TEST_ON_RANDOM_RUNS(samples_fall_in_the_frame_of_their_time, check_frames)
TEST_ON_RANDOM_RUNS(the_tree_holds_each_task_under_its_parents, check_tree)
TEST_ON_RANDOM_RUNS(a_limit_gives_the_start_of_the_whole_list, check_limit)

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(statistics_are_exact_and_recursion_counts_its_cpu_time_once),
        cmocka_unit_test(a_filter_on_a_task_includes_those_nested_in_it),
        cmocka_unit_test(no_grouping_range_or_stack_mode_changes_a_total),
        cmocka_unit_test(a_sample_has_the_innermost_metadata),
        cmocka_unit_test(samples_fall_in_the_frame_of_their_time),
        cmocka_unit_test(the_tree_holds_each_task_under_its_parents),
        cmocka_unit_test(a_limit_gives_the_start_of_the_whole_list),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
