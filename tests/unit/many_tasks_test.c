/* many_tasks_test.c: the views of so many tasks that their tables are read in several rounds, and
 * parents lie in other blocks than their children. */
#include "annotation_fixture.h"
#include "base/fading_map.h"
#include "testing.h"

enum {
    PHASE_COUNT = 3,
    JOBS_PER_PHASE = 220000,
    JOB_COUNT = PHASE_COUNT * JOBS_PER_PHASE,
    SAMPLED_JOB_STEP = 5,
    JOB_NS = 10,
    SAMPLE_NS = 3,
    SLOW_JOB = JOB_COUNT - 7,
};

struct run {
    struct result_fixture *fixture;
    uint64_t last_id, now_ns, job_count;
    uint32_t job_type, step_type;
};

static struct task_row begin(struct run *run, uint32_t type, uint64_t parent)
{
    return (struct task_row){run->now_ns, .id = ++run->last_id, .parent = parent, .type = type};
}

static void end(struct run *run, struct task_row task)
{
    task.duration_ns = run->now_ns - task.start_ns;
    annotation_fixture_add_task(run->fixture, task);
}

static void add_sample(struct run *run, uint32_t task_stack)
{
    result_fixture_add_row(run->fixture, "main",
                           (struct sample_row){run->now_ns, SAMPLE_NS, .task_stack = task_stack});
}

static void run_job(struct run *run, uint64_t phase, uint32_t outer)
{
    struct task_row job = begin(run, run->job_type, phase);
    struct task_row step = begin(run, run->step_type, job.id);
    if (++run->job_count % SAMPLED_JOB_STEP == 0) {
        outer = annotation_fixture_task_stack(run->fixture, outer, &job);
        add_sample(run, annotation_fixture_task_stack(run->fixture, outer, &step));
    }
    end(run, step);
    run->now_ns += JOB_NS + (run->job_count == SLOW_JOB);
    end(run, job);
}

/* One task holds all phases, and has a sample of its own at the very end. */
static int make_run(void **state)
{
    struct result_fixture *fixture = result_fixture_create();
    struct run run = {fixture, .now_ns = 1,
                      .job_type = annotation_fixture_type(fixture, "job", "app", TASK_KIND_TASK),
                      .step_type = annotation_fixture_type(fixture, "step", "app", TASK_KIND_TASK)};
    struct task_row all =
        begin(&run, annotation_fixture_type(fixture, "all", "app", TASK_KIND_TASK), 0);
    uint32_t outermost = annotation_fixture_task_stack(fixture, 0, &all);
    for (int i = 0; i < PHASE_COUNT; i++) {
        const char *name = i == 1 ? "odd" : "even";
        struct task_row phase =
            begin(&run, annotation_fixture_type(fixture, name, "app", TASK_KIND_TASK), all.id);
        uint32_t outer = annotation_fixture_task_stack(fixture, outermost, &phase);
        for (int k = 0; k < JOBS_PER_PHASE; k++)
            run_job(&run, phase.id, outer);
        end(&run, phase);
    }
    add_sample(&run, outermost);
    end(&run, all);
    *state = result_fixture_open(fixture);
    return 0;
}

static int close_run(void **state)
{
    profile_close(*state);
    return 0;
}

static const char *rows_of(struct arena *arena, const char *lead, int phase_count)
{
    int job_count = phase_count * JOBS_PER_PHASE, cpu_ns = job_count / SAMPLED_JOB_STEP * SAMPLE_NS;
    return arena_printf(arena, "%s,%d,%d job,%d,%d step,%d,%d", lead, phase_count, cpu_ns,
                        job_count, cpu_ns, job_count, cpu_ns);
}

static void long_tasks_get_their_children_and_their_cpu_time(void **state)
{
    CLEANUP(arena_release) struct arena arena = {0};
    assert_rows(ASK(*state, "task-tree"), "task,count,cpu_s",
                arena_printf(&arena, "all,1,%d %s %s",
                             (JOB_COUNT / SAMPLED_JOB_STEP + 1) * SAMPLE_NS,
                             rows_of(&arena, "even", 2), rows_of(&arena, "odd", 1)));
    assert_rows(ASK(*state, "tasks", "filter", "task=odd", "sort", "max_s"), "task,count,cpu_s",
                rows_of(&arena, "odd", 1));
}

static void the_slowest_comes_first_and_then_the_earliest_of_equals(void **state)
{
    CLEANUP(arena_release) struct arena arena = {0};
    assert_rows(
        ASK(*state, "instances", "filter", "own_task=job", "sort", "duration_s", "limit", "3"),
        "start_s,duration_s",
        arena_printf(&arena, "%d,%d 1,%d %d,%d", 1 + (SLOW_JOB - 1) * JOB_NS, JOB_NS + 1, JOB_NS,
                     1 + JOB_NS, JOB_NS));
}

static void a_fading_map_holds_only_what_is_still_to_be_read(void **state)
{
    (void)state;
    const uint64_t page = FADING_MAP_PAGE_KEY_COUNT, page_count = 50;
    CLEANUP(fading_map_release) struct fading_map map = {0};
    for (uint64_t i = 0; i < page_count; i++)
        fading_map_announce(&map, i * page + i, i);
    fading_map_announce(&map, 0, page_count);
    for (uint64_t i = 0; i < page_count; i++) {
        fading_map_put(&map, i * page + i, (uint32_t)i + 1);
        fading_map_put(&map, (page_count + i) * page, 1);
        assert_int_equal(fading_map_get(&map, i * page + i), i + 1);
        assert_int_equal(fading_map_get(&map, i * page + (i + page - 1) % page), 0);
        assert_int_equal(fading_map_get(&map, 0), 1);
        fading_map_pass(&map, i);
        assert_int_equal(map.filled.count, 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(long_tasks_get_their_children_and_their_cpu_time),
        cmocka_unit_test(the_slowest_comes_first_and_then_the_earliest_of_equals),
        cmocka_unit_test(a_fading_map_holds_only_what_is_still_to_be_read),
    };
    return cmocka_run_group_tests(tests, make_run, close_run);
}
