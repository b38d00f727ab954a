/* task_outline_test.c: a timeline that is drawn from stored runs shows what one that reads every
 * task does. Tasks without a depth get no runs, as in an old result. */
#include "annotation_fixture.h"
#include "query/timeline/close_up.h"
#include "testing.h"

enum {
    THREAD_COUNT = 3,
    JOB_COUNT = 30000,
    JOB_NS = 1000,
    JOBS_PER_PHASE = 4000,
    RUN_NS = JOB_COUNT * JOB_NS,
    VIEW_COUNT = 80,
    WIDTH = 20, /* So few that the runs serve the widest views. */
};

enum shape {
    WITH_DEPTHS = 1 << 0,
    WITH_OVERLAP = 1 << 1,
};

struct maker {
    struct result_fixture *fixture;
    unsigned shape;
    uint64_t random, last_id;
};

static void add(struct maker *maker, const char *name, enum task_kind kind, struct task_row task,
                size_t depth)
{
    task.id = ++maker->last_id;
    task.type = annotation_fixture_type(maker->fixture, name, "domain", kind);
    task.flags = maker->shape & WITH_DEPTHS ? task_depth_flags(depth) : 0;
    annotation_fixture_add_task(maker->fixture, task);
}

/* Each thread's jobs hold a step, and lie in long phases. Now and then there is an event. */
static void add_job(struct maker *maker, uint64_t job, uint32_t thread)
{
    uint64_t start_ns = job * JOB_NS, step_ns = 1 + testing_random(&maker->random, 400);
    add(maker, step_ns % 2 ? "odd" : "even", TASK_KIND_TASK,
        (struct task_row){start_ns + 100, step_ns, .thread = thread}, 3);
    bool overlaps = maker->shape & WITH_OVERLAP && job == JOB_COUNT / 2 + 1;
    add(maker, "job", TASK_KIND_TASK,
        (struct task_row){start_ns + 50, (overlaps ? 1500 : 500) + step_ns, .thread = thread}, 2);
    if (job % 997 == 0)
        add(maker, "event", TASK_KIND_EVENT, (struct task_row){start_ns, 900, .thread = thread}, 0);
    if ((job + 1) % JOBS_PER_PHASE == 0 || job + 1 == JOB_COUNT) {
        uint64_t phase_ns = job / JOBS_PER_PHASE * JOBS_PER_PHASE * JOB_NS;
        add(maker, "phase", TASK_KIND_TASK,
            (struct task_row){phase_ns, start_ns + JOB_NS - 1 - phase_ns, .thread = thread}, 1);
    }
}

static const char *write_tasks(unsigned shape)
{
    struct maker maker = {result_fixture_create(), shape, .random = 1};
    for (uint32_t thread = 2; thread <= THREAD_COUNT; thread++)
        result_fixture_thread(maker.fixture, "worker", 100 + thread, 100);
    for (uint64_t job = 0; job < JOB_COUNT; job++) {
        for (uint32_t thread = 1; thread <= THREAD_COUNT; thread++)
            add_job(&maker, job, thread);
    }
    return result_fixture_write(maker.fixture);
}

struct drawn {
    struct profile *profile;
    struct timeline *timeline;
};

/* As two parts, so that the second's ids and blocks are renumbered. */
static struct drawn draw(unsigned shape)
{
    const char *path = write_tasks(shape);
    struct drawn drawn = {0};
    assert_ok(profile_open((const char *[]){path, path}, 2, &drawn.profile));
    drawn.timeline = timeline_create(drawn.profile);
    return drawn;
}

static void drawn_release(struct drawn *drawn)
{
    timeline_destroy(drawn->timeline);
    profile_close(drawn->profile);
}

static bool has_outline(const struct drawn *drawn)
{
    VEC_EACH(track, &drawn->timeline->tracks.list) {
        if (track->spans.lanes.count > 0 && track->spans.lanes.items[0].is_outline)
            return true;
    }
    return false;
}

/* Where runs part may differ. What they hold together may not, nor any task wide enough to see. */
struct picture {
    uint64_t count, busy_ns, longest_ns, start_ns, end_ns;
    uint64_t wide_count, wide_checksum;
};

static struct picture picture_of(const struct close_up *close_up, const struct lane *lane)
{
    CLEANUP(lane_runs_release) struct lane_runs runs = {0};
    close_up_draw(close_up, lane, &runs);
    assert_true(runs.list.count <= 2 * WIDTH);
    struct picture picture = {0};
    double pixel_ns = viewport_pixel_ns(&close_up->viewport);
    VEC_EACH(run, &runs.list) {
        assert_true(run->span.start_ns >= picture.end_ns);
        assert_true(run->count == 1 ||
                    (double)(run->span.end_ns - run->span.start_ns) <= 4 * pixel_ns);
        picture.start_ns = picture.count ? picture.start_ns : run->span.start_ns;
        picture.end_ns = run->span.end_ns;
        picture.count += run->count;
        picture.busy_ns += run->busy_ns;
        picture.longest_ns = MAX(picture.longest_ns, run->longest_ns);
        if ((double)run->longest_ns > 2 * pixel_ns) {
            picture.wide_count++;
            picture.wide_checksum += run->span.id * run->span.start_ns + run->span.label;
        }
    }
    return picture;
}

static void compare_track(const struct drawn *one, const struct drawn *other, uint32_t id)
{
    const struct track *track = &one->timeline->tracks.list.items[id];
    const uint32_t ids[] = {id, 0},
                   other_ids[] = {tracks_find(&other->timeline->tracks, track->owner), 0};
    const struct lane_stack *lanes = &track->spans;
    const struct lane_stack *others = &other->timeline->tracks.list.items[other_ids[0]].spans;
    assert_int_equal(lanes->count, others->count);
    assert_int_equal(lanes->lanes.count, others->lanes.count);
    uint64_t random = id;
    for (size_t i = 0; i < VIEW_COUNT / THREAD_COUNT && lanes->count > 0; i++) {
        uint64_t length_ns = RUN_NS >> i % 16;
        uint64_t from_ns = testing_random(&random, RUN_NS - length_ns + 1);
        const struct viewport view = {from_ns, from_ns + length_ns, WIDTH};
        CLEANUP(close_up_release) struct close_up close_up = {0};
        CLEANUP(close_up_release) struct close_up other_close_up = {0};
        close_up_read(one->timeline, &view, ids, &close_up);
        close_up_read(other->timeline, &view, other_ids, &other_close_up);
        for (size_t lane = 0; lane < lanes->lanes.count; lane++) {
            struct picture seen = picture_of(&close_up, &lanes->lanes.items[lane]);
            struct picture expected = picture_of(&other_close_up, &others->lanes.items[lane]);
            assert_memory_equal(&seen, &expected, sizeof seen);
        }
    }
}

static void compare_with_reading_all(unsigned shape, bool expects_outline)
{
    CLEANUP(drawn_release) struct drawn stored = draw(shape | WITH_DEPTHS);
    CLEANUP(drawn_release) struct drawn read = draw(shape);
    assert_int_equal(has_outline(&stored), expects_outline);
    assert_false(has_outline(&read));
    assert_int_equal(stored.timeline->tracks.list.count, read.timeline->tracks.list.count);
    for (uint32_t id = 1; id < stored.timeline->tracks.list.count; id++)
        compare_track(&stored, &read, id);
}

static void stored_runs_show_the_same_tasks_at_any_scale(void **state)
{
    (void)state;
    compare_with_reading_all(0, true);
}

static void tasks_that_overlap_at_one_depth_are_all_read(void **state)
{
    (void)state;
    compare_with_reading_all(WITH_OVERLAP, false);
}

static void the_whole_run_is_drawn_without_reading_a_task(void **state)
{
    (void)state;
    CLEANUP(drawn_release) struct drawn drawn = draw(WITH_DEPTHS);
    const uint32_t ids[] = {
        tracks_find(&drawn.timeline->tracks, (struct track_owner){TRACK_THREAD, .id = 1}), 0};
    CLEANUP(close_up_release) struct close_up close_up = {0};
    close_up_read(drawn.timeline, &(struct viewport){0, RUN_NS, WIDTH}, ids, &close_up);
    assert_true(close_up.blocks.count > 10);
    VEC_EACH(block, &close_up.blocks)
        assert_null(*block);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stored_runs_show_the_same_tasks_at_any_scale),
        cmocka_unit_test(tasks_that_overlap_at_one_depth_are_all_read),
        cmocka_unit_test(the_whole_run_is_drawn_without_reading_a_task),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
