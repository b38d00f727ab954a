/* Counts, scaling and top-down shares, on results whose answers can be worked out by hand. */
#include "analysis/data_source.h"
#include "annotation_fixture.h"
#include "result_fixture.h"
#include "testing.h"

#define PROFILE(name, fixture) \
    CLEANUP(profile_cleanup) struct profile *(name) = result_fixture_open(fixture)
#define REPORT(name, profile, ...) \
    CLEANUP(report_cleanup) struct report *(name) = ASK(profile, __VA_ARGS__)

enum {
    FIRST_EVENT = RESULT_FIXTURE_PRECISE_EVENT + 1
};

struct counted {
    const char *name;
    uint64_t count;
    uint32_t slot_count;
};

/* Gives each event, up to a zeroed one, one sample in the function "work". */
static struct result_fixture *fixture_with(const struct counted *events)
{
    struct result_fixture *fixture = result_fixture_create();
    for (uint32_t id = FIRST_EVENT; events->name; events++, id++) {
        store_batch_add(fixture->batch, TABLE_EVENTS, &(struct event_row){.name = events->name});
        store_batch_add(fixture->batch, TABLE_EVENT_TOTALS,
                        &(struct event_total_row){id, .slots = events->slot_count});
        result_fixture_add_row(fixture, "main;work",
                               (struct sample_row){.weight = events->count, .event = id});
    }
    return fixture;
}

static struct cell cell_of(const struct report *report, const char *function, const char *column)
{
    return result_fixture_cell(report, result_fixture_find_row(report, "function", function),
                               column);
}

/* A share of -1 must have no column. */
static void assert_shares(const struct counted *events, const double *expected)
{
    static const char *const ids[] = {"retiring", "frontend_bound", "bad_speculation",
                                      "backend_bound"};
    PROFILE(profile, fixture_with(events));
    REPORT(report, profile, "uarch");
    for (size_t i = 0; i < COUNT_OF(ids); i++) {
        if (expected[i] < 0)
            assert_int_equal(report_find_column(report, ids[i]), SIZE_MAX);
        else
            assert_float_equal(cell_of(report, "work", ids[i]).real, expected[i], 1e-5);
    }
}

static void four_wide_intel_cores_leave_the_rest_to_the_back_end(void **state)
{
    (void)state;
    struct counted events[] = {{"cycles:u", 250, 0},
                               {"UOPS_RETIRED:RETIRE_SLOTS:u", 400, 0},
                               {"idq_uops_not_delivered.core:u", 100, 0},
                               {"uops_issued.any:u", 450, 0},
                               {"int_misc.recovery_cycles:u", 5, 0},
                               {0}};
    assert_shares(events, (double[]){0.4, 0.1, (450 - 400 + 4 * 5) / 1000.0, 0.43});
    events[4].name = NULL;
    assert_shares(events, (double[]){0.4, 0.1, -1, -1});
}

static void the_kernels_older_events_are_scaled_as_it_says(void **state)
{
    (void)state;
    assert_shares((struct counted[]){{"topdown-total-slots", 500, 2},
                                     {"topdown-slots-retired", 400, 0},
                                     {"topdown-fetch-bubbles", 100, 0},
                                     {"topdown-slots-issued", 450, 0},
                                     {"topdown-recovery-bubbles", 10, 2},
                                     {0}},
                  (double[]){0.4, 0.1, 0.07, 0.43});
}

static void zen_divides_by_its_width_or_else_by_the_sum(void **state)
{
    (void)state;
    struct counted events[] = {{"cycles", 250, 8},
                               {"ex_ret_ops", 300, 0},
                               {"de_src_op_disp.all", 400, 0},
                               {"de_no_dispatch_per_slot.no_ops_from_frontend", 200, 0},
                               {"de_no_dispatch_per_slot.backend_stalls", 250, 0},
                               {"de_no_dispatch_per_slot.smt_contention", 150, 0},
                               {0}};
    assert_shares(events, (double[]){0.15, 0.1, 0.05, 0.125});
    events[0].slot_count = 0;
    assert_shares(events, (double[]){0.3, 0.2, 0.1, 0.25});
}

static void kinds_of_core_add_their_slots_but_keep_their_cpi(void **state)
{
    (void)state;
    const struct counted events[] = {{"cpu_core/topdown-retiring/", 300, 0},
                                     {"cpu_core/topdown-fe-bound/", 100, 0},
                                     {"cpu_core/topdown-bad-spec/", 50, 0},
                                     {"cpu_core/topdown-be-bound/", 150, 0},
                                     {"cpu_atom/topdown-retiring/", 100, 0},
                                     {"cpu_atom/topdown-fe-bound/", 100, 0},
                                     {"cpu_atom/topdown-bad-spec/", 50, 0},
                                     {"cpu_atom/topdown-be-bound/", 150, 0},
                                     {"cpu_core/cycles:ppp/", 100, 0},
                                     {"cpu_atom/instructions/", 20, 0},
                                     {"cpu_atom/cycles/", 80, 0},
                                     {"cpu_core/instructions/", 200, 0},
                                     {0}};
    assert_shares(events, (double[]){0.4, 0.2, 0.1, 0.3});
    PROFILE(profile, fixture_with(events));
    REPORT(report, profile, "hotspots");
    assert_float_equal(cell_of(report, "work", "cpu_core/cpi").real, 0.5, 0);
    assert_float_equal(cell_of(report, "work", "cpu_atom/cpi").real, 4, 0);
}

static void a_ratio_needs_both_events_in_the_same_code(void **state)
{
    (void)state;
    PROFILE(profile,
            fixture_with((struct counted[]){{"cycles:k", 1, 0}, {"instructions", 1, 0}, {0}}));
    REPORT(report, profile, "hotspots");
    assert_int_equal(report_find_column(report, "cpi"), SIZE_MAX);
}

static void counters_that_took_turns_are_scaled_and_say_so(void **state)
{
    (void)state;
    struct result_fixture *fixture = fixture_with(
        (struct counted[]){{"cycles", 600, 0}, {"instructions", 100, 0}, {"branches", 0, 0}, {0}});
    const uint64_t running_ns[] = {1000, 250, 0};
    for (uint32_t i = 0; i < COUNT_OF(running_ns); i++)
        store_batch_add(fixture->batch, TABLE_EVENT_TOTALS,
                        &(struct event_total_row){FIRST_EVENT + i, .enabled_ns = 1000,
                                                  .running_ns = running_ns[i]});
    PROFILE(profile, fixture);
    REPORT(report, profile, "hotspots");
    assert_int_equal(cell_of(report, "work", "instructions").integer, 400);
    assert_float_equal(cell_of(report, "work", "cpi").real, 1.5, 0);
    assert_true(result_fixture_warns(report, "as little as 25%"));
    assert_true(result_fixture_warns(report, "branches never got a counter"));
    REPORT(events, profile, "events");
    size_t row = result_fixture_find_row(events, "event", "instructions");
    assert_int_equal(result_fixture_cell(events, row, "count").integer, 400);
    assert_float_equal(result_fixture_cell(events, row, "running").real, 0.25, 0);
}

static void counts_follow_the_rules_of_time_but_precise_ones_stay_put(void **state)
{
    (void)state;
    struct result_fixture *fixture = result_fixture_create();
    store_batch_add(fixture->batch, TABLE_EVENTS, &(struct event_row){"skids", 1, 0});
    store_batch_add(fixture->batch, TABLE_EVENTS, &(struct event_row){"exact", 1, EVENT_PRECISE});
    const char *stack = "main;walk;walk;after ~1000 before";
    result_fixture_add(fixture, "main;other", 7);
    result_fixture_add_row(fixture, stack, (struct sample_row){.weight = 30, .event = FIRST_EVENT});
    result_fixture_add_row(fixture, stack,
                           (struct sample_row){.weight = 50, .event = FIRST_EVENT + 1});
    PROFILE(profile, fixture);
    REPORT(report, profile, "hotspots", "event", "exact");
    assert_int_equal(result_fixture_find_row(report, "function", "after"), 0);
    assert_int_equal(cell_of(report, "before", "skids").integer, 30);
    assert_int_equal(cell_of(report, "after", "exact").integer, 50);
    assert_int_equal(cell_of(report, "walk", "skids_total").integer, 30);
    assert_int_equal(cell_of(report, "after", "self_s").integer, 0);
    assert_int_equal(cell_of(report, "main", "total_s").integer, 7);
}

static void a_task_has_the_counts_of_its_samples(void **state)
{
    (void)state;
    struct result_fixture *fixture = fixture_with((struct counted[]){{"cycles", 9, 0}, {0}});
    struct task_row task = {
        5, 20, .id = 1, .type = annotation_fixture_type(fixture, "parse", "app", TASK_KIND_TASK)};
    annotation_fixture_add_task(fixture, task);
    uint32_t stack = annotation_fixture_task_stack(fixture, 0, &task);
    result_fixture_add_row(fixture, "main", (struct sample_row){10, 2, .task_stack = stack});
    result_fixture_add_row(fixture, "main",
                           (struct sample_row){11, 500, .event = FIRST_EVENT, .task_stack = stack});
    PROFILE(profile, fixture);
    REPORT(report, profile, "tasks", "sort", "cycles");
    assert_int_equal(result_fixture_cell(report, 0, "cycles").integer, 500);
    assert_int_equal(result_fixture_cell(report, 0, "cpu_s").integer, 2);
}

static void an_events_name_cannot_pass_for_another_column(void **state)
{
    (void)state;
    PROFILE(profile, fixture_with((struct counted[]){{"self_s", 9, 0}, {0}}));
    REPORT(report, profile, "hotspots");
    assert_int_equal(cell_of(report, "work", "self_s").integer, 0);
    assert_int_equal(cell_of(report, "work", "count(self_s)").integer, 9);
}

static void levels_are_read_from_old_and_new_kernels(void **state)
{
    (void)state;
    CLEANUP(arena_release) struct arena arena = {0};
    const uint64_t load = 2, hit = 2 << 5, miss = 4 << 5, l1 = 8 << 5, l3 = 0x40 << 5;
    const uint64_t modified = 0x10 << 19, ram = UINT64_C(0xd) << 33, remote = UINT64_C(1) << 37;
    assert_string_equal(data_source_level(load | miss | l1, &arena), "L1 miss");
    assert_string_equal(data_source_level(load | hit | l3 | modified, &arena), "L3 HITM");
    assert_string_equal(data_source_level(load | hit | ram | remote, &arena), "remote RAM");
    assert_null(data_source_level(load | UINT64_C(0xf) << 33, &arena));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(four_wide_intel_cores_leave_the_rest_to_the_back_end),
        cmocka_unit_test(the_kernels_older_events_are_scaled_as_it_says),
        cmocka_unit_test(zen_divides_by_its_width_or_else_by_the_sum),
        cmocka_unit_test(kinds_of_core_add_their_slots_but_keep_their_cpi),
        cmocka_unit_test(a_ratio_needs_both_events_in_the_same_code),
        cmocka_unit_test(counters_that_took_turns_are_scaled_and_say_so),
        cmocka_unit_test(counts_follow_the_rules_of_time_but_precise_ones_stay_put),
        cmocka_unit_test(a_task_has_the_counts_of_its_samples),
        cmocka_unit_test(an_events_name_cannot_pass_for_another_column),
        cmocka_unit_test(levels_are_read_from_old_and_new_kernels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
