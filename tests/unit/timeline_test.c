/* timeline_test.c: lanes and plots, against plain loops over random data. */
#include <math.h>

#include "query/timeline/lane_stack.h"
#include "query/timeline/plot.h"
#include "testing.h"

enum {
    SPAN_LIMIT = 40000,
    RUN_NS = 1000000000,
    VIEW_COUNT = 60,
    WIDTH = 100
};

/* In the order in which they end. A span's id is its place, and its label its depth. */
struct forest {
    struct lane_span spans[SPAN_LIMIT];
    size_t count;
    uint64_t random;
};

static void grow(struct forest *forest, uint64_t from_ns, uint64_t to_ns, uint64_t depth)
{
    const uint64_t depth_limit = 4, spans_per_parent = 12;
    uint64_t step_ns = (to_ns - from_ns) / spans_per_parent;
    for (uint64_t at_ns = from_ns; depth < depth_limit && step_ns > 1;) {
        uint64_t start_ns = at_ns + testing_random(&forest->random, 2) * (step_ns / 3);
        at_ns = start_ns + 1 + testing_random(&forest->random, 2 * step_ns);
        if (at_ns > to_ns)
            return;
        grow(forest, start_ns, at_ns, depth + 1);
        assert_true(forest->count < SPAN_LIMIT);
        forest->spans[forest->count] = (struct lane_span){start_ns, at_ns, forest->count, depth};
        forest->count++;
    }
}

static struct viewport random_view(uint64_t *random)
{
    uint64_t length_ns = RUN_NS >> testing_random(random, 16);
    uint64_t from_ns = testing_random(random, RUN_NS - length_ns + 1);
    return (struct viewport){from_ns, from_ns + length_ns, WIDTH};
}

static void check_lane(const struct forest *forest, const struct lane_stack *stack, size_t depth,
                       const struct viewport *view)
{
    CLEANUP(lane_runs_release) struct lane_runs runs = {0};
    lane_draw(&stack->lanes.items[depth], view, &runs);
    assert_true(runs.list.count <= WIDTH);
    size_t run = 0;
    struct lane_run seen = {0};
    for (const struct lane_span *span = forest->spans; span < forest->spans + forest->count;
         span++) {
        if (span->label != depth || span->end_ns < view->from_ns || span->start_ns > view->to_ns)
            continue;
        assert_true(run < runs.list.count);
        const struct lane_run *drawn = &runs.list.items[run];
        if (seen.count++ == 0)
            assert_int_equal(drawn->span.start_ns, span->start_ns);
        seen.busy_ns += span->end_ns - span->start_ns;
        seen.longest_ns = MAX(seen.longest_ns, span->end_ns - span->start_ns);
        if (seen.count < drawn->count)
            continue;
        const struct lane_span *longest = &forest->spans[drawn->span.id];
        assert_int_equal(drawn->span.end_ns, span->end_ns);
        assert_int_equal(drawn->busy_ns, seen.busy_ns);
        assert_int_equal(longest->end_ns - longest->start_ns, seen.longest_ns);
        assert_true(seen.count == 1 || (double)seen.longest_ns <= 2 * viewport_pixel_ns(view));
        seen = (struct lane_run){0};
        run++;
    }
    assert_int_equal(run, runs.list.count);
}

static void check_stack(struct forest *forest, const struct lane_stack *stack)
{
    assert_int_equal(stack->count, forest->count);
    for (size_t i = 0; i < VIEW_COUNT; i++) {
        struct viewport view = random_view(&forest->random);
        for (size_t depth = 0; depth < stack->lanes.count; depth++)
            check_lane(forest, stack, depth, &view);
    }
}

static void nested_spans_are_drawn_at_their_depth_at_any_scale(void **state)
{
    (void)state;
    static struct forest forest = {.random = 1};
    grow(&forest, 0, RUN_NS, 0);
    CLEANUP(lane_stack_release) struct lane_stack stack = {0};
    for (size_t i = forest.count; i-- > 0;)
        assert_true(lane_stack_add(&stack, &forest.spans[i]));
    check_stack(&forest, &stack);
}

static void spans_out_of_order_are_noticed_and_can_be_settled(void **state)
{
    (void)state;
    static struct forest forest = {.random = 2};
    grow(&forest, 0, RUN_NS, 0);
    CLEANUP(lane_stack_release) struct lane_stack stack = {0};
    assert_true(lane_stack_add(&stack, &forest.spans[0]));
    assert_false(lane_stack_add(&stack, &forest.spans[forest.count - 1]));
    for (size_t first = 0; first < 7; first++) {
        for (size_t i = first; i < forest.count; i += 7)
            lane_stack_hold(&stack, &forest.spans[i]);
    }
    lane_stack_settle(&stack);
    check_stack(&forest, &stack);
}

static void spans_below_the_last_lane_are_counted(void **state)
{
    (void)state;
    CLEANUP(lane_stack_release) struct lane_stack stack = {0};
    for (uint64_t depth = 0; depth < LANE_LIMIT + 5; depth++)
        lane_stack_add(&stack, &(struct lane_span){depth, RUN_NS - depth, .id = depth});
    assert_int_equal(stack.lanes.count, LANE_LIMIT);
    assert_int_equal(stack.hidden_count, 5);
    assert_true(lane_holds(&stack.lanes.items[3], 3, 3));
    assert_false(lane_holds(&stack.lanes.items[4], 3, 3));
}

static void a_plot_keeps_each_pixels_extremes(void **state)
{
    (void)state;
    const size_t points_per_pixel = 300, step_ns = 10;
    uint64_t random = 3;
    CLEANUP(plot_release) struct plot plot = {0};
    struct plot_range expected[WIDTH] = {{NAN, NAN, NAN}}, drawn[WIDTH];
    for (size_t pixel = 1; pixel < WIDTH; pixel++) {
        double held = expected[pixel - 1].last;
        struct plot_range range = {held, held, held};
        for (size_t i = 0; pixel % 3 && i < points_per_pixel; i++) {
            double value = (double)testing_random(&random, 100000) - 50000;
            VEC_PUSH(&plot.points,
                     (struct plot_point){(pixel * points_per_pixel + i) * step_ns, value});
            range = (struct plot_range){fmin(range.min, value), fmax(range.max, value), value};
        }
        expected[pixel] = range;
    }
    plot_finish(&plot);
    plot_draw(&plot, &(struct viewport){0, WIDTH * points_per_pixel * step_ns, WIDTH}, drawn);
    assert_true(isnan(drawn[0].last));
    assert_memory_equal(drawn + 1, expected + 1, sizeof drawn - sizeof *drawn);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nested_spans_are_drawn_at_their_depth_at_any_scale),
        cmocka_unit_test(spans_out_of_order_are_noticed_and_can_be_settled),
        cmocka_unit_test(spans_below_the_last_lane_are_counted),
        cmocka_unit_test(a_plot_keeps_each_pixels_extremes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
