/* annotation_views_test.c: the corners of the views of annotations. */
#include <math.h>

#include "analysis/durations.h"
#include "annotation_fixture.h"
#include "query/view.h"
#include "testing.h"

#define OPEN(fixture) \
    CLEANUP(profile_cleanup) struct profile *profile = result_fixture_open(fixture)

static struct task_row add_task(struct result_fixture *fixture, const char *name,
                                enum task_kind kind, struct task_row task)
{
    task.type =
        annotation_fixture_type(fixture, name, kind == TASK_KIND_EVENT ? NULL : "app", kind);
    annotation_fixture_add_task(fixture, task);
    return task;
}

static void expect_refusal(const struct profile *profile, const char *view, const char *option,
                           const char *value, const char *message)
{
    struct report *report = NULL;
    assert_fails(
        result_fixture_query(profile, (const char *[]){view, option, value, NULL}, &report),
        message);
}

static uint64_t bits_of(double real)
{
    uint64_t bits = 0;
    memcpy(&bits, &real, sizeof bits);
    return bits;
}

/* A group, a parent that ends long before its child on another thread, and a dependency. */
static struct result_fixture *jobs_fixture(void)
{
    struct result_fixture *fixture = result_fixture_create();
    uint32_t worker = result_fixture_thread(fixture, "worker", 101, 100);
    uint32_t group = annotation_fixture_string(fixture, "batch");
    add_task(fixture, "batch", TASK_KIND_GROUP, (struct task_row){.id = 1});
    add_task(
        fixture, "spawn", TASK_KIND_TASK,
        (struct task_row){10, 5, .id = 2, .parent = 1, .group = group, .flags = TASK_NAMED_PARENT});
    add_task(fixture, "job", TASK_KIND_TASK,
             (struct task_row){2 * NS_PER_S, 30, .id = 3, .parent = 2, .group = group,
                               .thread = worker, .flags = TASK_NAMED_PARENT});
    store_batch_add(
        fixture->batch, TABLE_RELATIONS,
        &(struct relation_row){RESULT_FIXTURE_START_NS + 20, 3, 99, RELATION_IS_DEPENDENT_ON});
    return fixture;
}

static void the_tree_follows_named_parents_and_groups(void **state)
{
    (void)state;
    OPEN(jobs_fixture());
    assert_rows(ASK(profile, "task-tree"), "depth,task,kind,count,total_s",
                "0,batch,group,,5 1,spawn,task,1,5 2,job,task,1,30");
    assert_rows(ASK(profile, "task-tree", "from", "1"), "task,count,total_s",
                "batch,,30 spawn,,30 job,1,30");
    assert_rows(ASK(profile, "instances"), "id,task,parent_id,group,thread",
                "2,spawn,1,batch,main (100) 3,job,2,batch,worker (101)");
    assert_rows(ASK(profile, "tasks", "group-by", "group"), "group,count", "batch,2");
}

static void parents_and_groups_are_relations_too(void **state)
{
    (void)state;
    OPEN(jobs_fixture());
    assert_rows(ASK(profile, "relations"), "head,relation,tail,tail_id",
                "spawn,is_child_of,batch,1 job,is_dependent_on,,99 job,is_child_of,spawn,2");
    assert_rows(ASK(profile, "relations", "filter", "thread=main"), "head", "spawn");
}

static void parents_may_form_a_cycle_or_a_long_chain(void **state)
{
    (void)state;
    const uint64_t chain_length = 100000;
    struct result_fixture *fixture = result_fixture_create();
    add_task(fixture, "hen", TASK_KIND_TASK, (struct task_row){.id = 1, .parent = 2});
    add_task(fixture, "egg", TASK_KIND_TASK, (struct task_row){.id = 2, .parent = 1});
    add_task(fixture, "orphan", TASK_KIND_TASK, (struct task_row){.id = 3, .parent = UINT64_MAX});
    for (uint64_t id = 4; id < 4 + chain_length; id++)
        add_task(fixture, "link", TASK_KIND_TASK, (struct task_row){.id = id, .parent = id - 1});
    OPEN(fixture);
    CLEANUP(report_cleanup) struct report *tree = ASK(profile, "task-tree");
    uint64_t count = 0;
    for (size_t row = 0; row < tree->rows.count; row++)
        count += result_fixture_cell(tree, row, "count").integer;
    assert_int_equal(count, 3 + chain_length);
    assert_rows(ASK(profile, "tasks", "filter", "task=orphan", "sort", "count"), "task,count",
                "link,100000 orphan,1");
}

static void an_event_is_not_the_task_of_its_name(void **state)
{
    (void)state;
    struct result_fixture *fixture = result_fixture_create();
    add_task(fixture, "io", TASK_KIND_EVENT, (struct task_row){1, 3, .id = 1});
    add_task(fixture, "io", TASK_KIND_TASK, (struct task_row){1, 2, .id = 2});
    add_task(fixture, "io", TASK_KIND_OVERLAPPED, (struct task_row){1, 2, .id = 3});
    add_task(fixture, NULL, TASK_KIND_TASK,
             (struct task_row){1, 1, .id = 4, .flags = TASK_UNENDED});
    OPEN(fixture);
    struct report *report = ASK(profile, "tasks", "group-by", "task");
    assert_true(result_fixture_warns(report, "1 of these tasks never ended"));
    assert_rows(report, "task,kind,count,unended", "io,task,2,0 io,event,1,0 [unnamed],task,1,1");
}

static void a_region_covers_the_tasks_of_every_thread(void **state)
{
    (void)state;
    struct result_fixture *fixture = result_fixture_create();
    uint32_t worker = result_fixture_thread(fixture, "worker", 101, 100);
    uint32_t stranger = result_fixture_thread(fixture, "stranger", 200, 200);
    struct task_row outer =
        add_task(fixture, "run", TASK_KIND_REGION, (struct task_row){0, 90, .id = 1});
    struct task_row inner =
        add_task(fixture, "boot", TASK_KIND_REGION, (struct task_row){5, 20, .id = 2});
    struct task_row early = add_task(fixture, "early", TASK_KIND_TASK,
                                     (struct task_row){9, 3, .id = 3, .thread = worker});
    add_task(fixture, "late", TASK_KIND_TASK, (struct task_row){50, 2, .id = 4, .thread = worker});
    add_task(fixture, "alien", TASK_KIND_TASK,
             (struct task_row){9, 1, .id = 5, .thread = stranger});
    uint32_t stack = annotation_fixture_task_stack(fixture, 0, &outer);
    result_fixture_add_row(fixture, "main", (struct sample_row){30, 1, .task_stack = stack});
    stack = annotation_fixture_task_stack(fixture, stack, &inner);
    stack = annotation_fixture_task_stack(fixture, stack, &early);
    result_fixture_add_row(fixture, "main", (struct sample_row){10, 2, .task_stack = stack});
    OPEN(fixture);
    assert_rows(ASK(profile, "tasks", "group-by", "region,task", "filter", "kind=task"),
                "region,task", "boot,early run,late ,alien");
    assert_rows(ASK(profile, "instances", "filter", "region=run", "filter", "kind=task"), "task",
                "early late");
    assert_rows(ASK(profile, "hotspots", "group-by", "region,task", "filter", "region=run"),
                "region,task,self_s", "boot,early,2 run,[no task],1");
    assert_rows(ASK(profile, "hotspots", "filter", "task=boot"), "self_s", "2");
    assert_rows(ASK(profile, "hotspots", "filter", "task=run"), "self_s", "3");
    assert_rows(ASK(profile, "hotspots", "filter", "own_task=run"), "self_s", "1");
    assert_rows(ASK(profile, "hotspots", "filter", "kind=region"), "self_s", "3");
}

static void a_domain_chooses_among_frames(void **state)
{
    (void)state;
    struct result_fixture *fixture = result_fixture_create();
    annotation_fixture_add_frame(fixture, "video", (struct frame_row){10, 90, 1, .number = 1});
    annotation_fixture_add_frame(fixture, "audio", (struct frame_row){20, 10, 2, .number = 1});
    struct task_row task =
        add_task(fixture, "step", TASK_KIND_TASK, (struct task_row){40, 20, .id = 3});
    result_fixture_add_row(fixture, "mix", (struct sample_row){25, .weight = 1});
    result_fixture_add_row(
        fixture, "draw",
        (struct sample_row){50, 2, .task_stack = annotation_fixture_task_stack(fixture, 0, &task)});
    OPEN(fixture);
    expect_refusal(profile, "hotspots", "filter", "frame=1", "('video', 'audio'); choose one");
    assert_rows(ASK(profile, "hotspots", "filter", "frame=1", "filter", "domain=audio"), "function",
                "mix");
    assert_rows(ASK(profile, "hotspots", "filter", "domain=video", "filter", "frame=1"), "function",
                "draw mix");
    assert_rows(ASK(profile, "tasks", "filter", "domain=video", "filter", "frame=1"), "task,domain",
                "step,app");
    assert_rows(ASK(profile, "hotspots", "filter", "domain=app", "filter", "frame_s>0"), "function",
                "draw");
    assert_rows(ASK(profile, "hotspots", "group-by", "domain,frame"), "domain,frame,self_s",
                "video,1,2 audio,1,1");
    assert_rows(ASK(profile, "frames", "filter", "frame=1"), "domain,start_s,duration_s",
                "video,10,90 audio,20,10");
    struct report *report = ASK(profile, "hotspots", "group-by", "frame_s");
    assert_true(result_fixture_warns(report, "uses those of 'video'"));
    assert_rows(report, "frame_s,self_s", "90,3");
}

static void hitches_leave_out_frames_that_are_not_whole(void **state)
{
    (void)state;
    struct result_fixture *fixture = result_fixture_create();
    static const struct frame_row frames[] = {
        {0, 900, 1, .number = 1},
        {1000, 100, 2, .number = 2},
        {2000, 300, 3, .number = 3},
        {3000, 100, 4, .number = 4},
        {4000, 5000, 5, .number = 5, .flags = TASK_UNENDED},
    };
    static const char *const extras[] = {"main;warm_up", NULL, "main;collect", NULL, "main;quit"};
    for (size_t i = 0; i < COUNT_OF(frames); i++) {
        annotation_fixture_add_frame(fixture, "game", frames[i]);
        result_fixture_add_row(fixture, "main;draw",
                               (struct sample_row){frames[i].start_ns + 1, .weight = 90});
        if (extras[i])
            result_fixture_add(fixture, extras[i], frames[i].duration_ns - 100);
    }
    OPEN(fixture);
    assert_rows(ASK(profile, "hitches", "limit", "1"), "function,slow_s,usual_s,delta_s",
                "warm_up,800,0,800");
    assert_rows(ASK(profile, "hitches", "filter", "frame>1", "sort", "function"),
                "function,slow_s,usual_s,total_delta_s",
                "collect,200,0,200 draw,90,90,0 main,0,0,200");
    assert_rows(ASK(profile, "hitches", "from", "0.0000005", "limit", "1"), "function", "collect");
    assert_rows(ASK(profile, "frames", "filter", "hitch=yes"), "frame", "1");
    struct report *report = ASK(profile, "hitches", "filter", "frame=2");
    assert_true(result_fixture_warns(report, "not two whole frames"));
    assert_rows(report, "function", "");
}

static void metadata_keeps_its_type_and_the_latest_value_counts(void **state)
{
    (void)state;
    struct result_fixture *fixture = result_fixture_create();
    add_task(fixture, "load", TASK_KIND_TASK, (struct task_row){1, 2, .id = 1});
    annotation_fixture_add_frame(fixture, "game", (struct frame_row){.id = 2, .number = 7});
    const struct metadata_row values[] = {
        {1, 1, .type = VALUE_SIGNED, .number = (uint64_t)-5},
        {2, 2, .type = VALUE_UNSIGNED, .number = UINT64_MAX},
        {3, 1, SCOPE_THREAD, .type = VALUE_TEXT, .text = "a,b"},
        {4, UINT64_MAX, SCOPE_PROCESS, .type = VALUE_DOUBLE, .number = bits_of(-INFINITY)},
        {5, 1, .type = VALUE_FLOAT, .number = bits_of(0.1F)},
    };
    for (size_t i = 0; i < COUNT_OF(values); i++)
        annotation_fixture_add_metadata(fixture, "x", values[i]);
    OPEN(fixture);
    assert_rows(ASK(profile, "metadata"), "owner,owner_id,value",
                "load,1,-5 frame 7,2,18446744073709551615 main,100,a,b ,,-inf load,1,0.1");
    assert_rows(ASK(profile, "instances", "filter", "meta.x=0.1"), "task,meta.x", "load,0.1");
    assert_rows(ASK(profile, "frames", "filter", "meta.x>9"), "frame", "7");
}

static void counters_compare_by_their_type(void **state)
{
    (void)state;
    struct result_fixture *fixture = result_fixture_create();
    static const char *const counter_names[] = {"signed", "unsigned", "real"};
    const uint64_t numbers[][3] = {{3, (uint64_t)-4, 1},
                                   {3, UINT64_MAX, UINT64_MAX - 1},
                                   {bits_of(NAN), bits_of(2.5), bits_of(-0.5)}};
    static const enum value_type types[] = {VALUE_SIGNED, VALUE_UNSIGNED, VALUE_DOUBLE};
    for (uint32_t i = 0; i < COUNT_OF(types); i++) {
        store_batch_add(
            fixture->batch, TABLE_COUNTERS,
            &(struct counter_row){annotation_fixture_string(fixture, counter_names[i]), 0, 1});
        for (size_t j = 0; j < COUNT_OF(numbers[i]); j++)
            store_batch_add(fixture->batch, TABLE_COUNTER_VALUES,
                            &(struct counter_value_row){RESULT_FIXTURE_START_NS + j * NS_PER_S,
                                                        numbers[i][j], types[i], i + 1, 1});
    }
    OPEN(fixture);
    assert_rows(ASK(profile, "counters"), "counter,count,min,max,last",
                "real,3,-0.5,2.5,-0.5 signed,3,-4,3,1 "
                "unsigned,3,3,18446744073709551615,18446744073709551614");
    assert_rows(
        ASK(profile, "counters", "filter", "counter=signed", "to", "2", "group-by", "thread"),
        "thread,counter,count,last", "main (100),signed,2,-4");
}

static void the_parts_of_a_profile_keep_their_instances_apart(void **state)
{
    (void)state;
    const char *paths[] = {result_fixture_write(jobs_fixture()),
                           result_fixture_write(jobs_fixture())};
    CLEANUP(profile_cleanup) struct profile *profile = NULL;
    assert_ok(profile_open(paths, COUNT_OF(paths), &profile));
    assert_rows(ASK(profile, "task-tree"), "task,count", "batch, spawn,2 job,2");
    assert_rows(ASK(profile, "instances", "filter", "task=job"), "id,parent_id",
                "3,2 1000000000003,1000000000002");
}

static void keys_without_a_meaning_are_refused(void **state)
{
    (void)state;
    OPEN(result_fixture_create());
    expect_refusal(profile, "tasks", "group-by", "function", "a task has no function");
    expect_refusal(profile, "frames", "filter", "thread=main",
                   "takes the keys process, program, host");
    expect_refusal(profile, "markers", "under", "main", "a marker has no stack");
    expect_refusal(profile, "hotspots", "group-by", "counter", "a sample has no counter");
    CLEANUP(report_cleanup) struct report *report = ASK(profile, "markers");
    assert_true(result_fixture_warns(report, "has no markers"));
}

static void the_summary_tells_what_was_odd(void **state)
{
    (void)state;
    struct result_fixture *fixture = jobs_fixture();
    store_batch_set_statistic(fixture->batch, STATISTIC_STRAY_ENDS, 3);
    store_batch_set_statistic(fixture->batch, STATISTIC_LOST_ANNOTATIONS, 8);
    store_batch_set_statistic(fixture->batch, STATISTIC_PAUSED_NS, NS_PER_S / 4);
    for (uint64_t i = 0; i < 3; i++)
        store_batch_add(
            fixture->batch, TABLE_PAUSES,
            &(struct pause_row){RESULT_FIXTURE_START_NS + i * NS_PER_S / 8, i % 2 == 0});
    fixture->end_ns = 3 * NS_PER_S / 8;
    store_batch_add(fixture->batch, TABLE_UNSERVED_CALLS,
                    &(struct unserved_call_row){1, "__itt_heap_record", 5});
    OPEN(fixture);
    CLEANUP(report_cleanup) struct report *summary = ASK(profile, "text:summary");
    assert_true(result_fixture_warns(summary, "Stray ends: 3"));
    assert_true(result_fixture_warns(summary, "paused for 0.250 s"));
    assert_true(result_fixture_warns(summary, "0.000 s to 0.125 s, from 0.250 s to 0.375 s."));
    assert_true(result_fixture_warns(summary, "__itt_heap_record (5)"));
    CLEANUP(report_cleanup) struct report *instances = ASK(profile, "instances");
    assert_true(result_fixture_warns(instances, "lost (8 in all)"));
}

/* Adds rows whose references hold, as the reader ensures, and whose other numbers are wild. */
static void add_wild_rows(struct result_fixture *fixture, enum table table, uint64_t *seed)
{
    const uint64_t wild[] = {0,
                             1,
                             2,
                             3,
                             4,
                             9,
                             INT64_MAX,
                             (uint64_t)INT64_MIN,
                             UINT64_MAX,
                             RESULT_FIXTURE_START_NS + 1,
                             RESULT_FIXTURE_START_NS + 3};
    const struct schema_table *schema = &schema_tables[table];
    CLEANUP(arena_release) struct arena arena = {0};
    for (int left = 30; left > 0; left--) {
        char *row = arena_alloc(&arena, 1, schema->row_bytes);
        for (size_t i = 0; i < schema->column_count; i++) {
            const struct schema_column *column = &schema->columns[i];
            uint64_t number = wild[testing_random(seed, COUNT_OF(wild))];
            if (column->type == COLUMN_TYPE_REF) {
                size_t count = 0;
                store_batch_rows(fixture->batch, column->target, &count);
                number = testing_random(seed, count + 1);
            }
            if (!schema_is_bytes(column))
                memcpy(row + column->offset_bytes, &number, schema_is_narrow(column) ? 4 : 8);
        }
        store_batch_add(fixture->batch, table, row);
    }
}

static void wild_numbers_crash_no_view(void **state)
{
    (void)state;
    static const enum table tables[] = {
        TABLE_TRACKS,  TABLE_TASK_TYPES, TABLE_TASK_STACKS,    TABLE_TASKS,    TABLE_FRAMES,
        TABLE_MARKERS, TABLE_COUNTERS,   TABLE_COUNTER_VALUES, TABLE_METADATA, TABLE_RELATIONS,
        TABLE_PAUSES,  TABLE_SAMPLES,    TABLE_WAIT_OBJECTS,   TABLE_WAITS};
    static const char *const filters[] = {"process!=x", "task!=x",   "region!=x",
                                          "hitch!=x",   "domain!=x", "meta.batch!=x"};
    for (uint64_t first_seed = 1; first_seed <= 10; first_seed++) {
        struct result_fixture *fixture = jobs_fixture();
        result_fixture_add(fixture, "main;/usr/lib/libc.so.6!read", 1);
        store_batch_set_statistic(fixture->batch, STATISTIC_THREADING, first_seed % 3);
        uint64_t seed = first_seed;
        for (size_t i = 0; i < COUNT_OF(tables); i++)
            add_wild_rows(fixture, tables[i], &seed);
        OPEN(fixture);
        for (const struct view *const *view = views; *view; view++) {
            for (size_t i = 0; i < COUNT_OF(filters) && !(*view)->needs_function; i++) {
                const char *words[] = {(*view)->name,          "filter", filters[i], "stack-mode",
                                       i % 2 ? "user" : "all", NULL};
                CLEANUP(report_cleanup) struct report *report = NULL;
                CLEANUP(error_cleanup)
                struct error *error = result_fixture_query(profile, words, &report);
                assert_true(error ? error_code(error) == ERROR_USAGE && i > 0
                                  : report->columns.count > 0);
            }
        }
        report_destroy(ASK(profile, "text:summary"));
    }
}

static void percentiles_beyond_the_exact_limit_keep_their_bound(void **state)
{
    (void)state;
    const uint64_t count = 3 * DURATIONS_EXACT_LIMIT;
    for (uint64_t step_ns = 1; step_ns < UINT64_MAX / count / 977; step_ns *= 977) {
        CLEANUP(durations_release) struct durations durations = {0};
        for (uint64_t i = count; i > 0; i--)
            durations_add(&durations, i * step_ns);
        assert_true(durations.values.count < DURATIONS_EXACT_LIMIT);
        for (unsigned percent = 1; percent <= 100; percent++) {
            uint64_t true_ns = count / 100 * percent * step_ns;
            assert_in_range(durations_percentile_ns(&durations, percent), true_ns - true_ns / 2000,
                            true_ns + true_ns / 2000);
        }
    }
}

static void percentiles_below_the_limit_are_exact_at_any_length(void **state)
{
    (void)state;
    for (uint64_t step_ns = 1; step_ns < UINT64_MAX / 100 / 3; step_ns *= 3) {
        CLEANUP(durations_release) struct durations durations = {0};
        for (uint64_t i = 0; i < 100; i++)
            durations_add(&durations, (i * 37 % 100 + 1) * step_ns);
        for (unsigned percent = 1; percent <= 100; percent++)
            assert_int_equal(durations_percentile_ns(&durations, percent), percent * step_ns);
    }
}

static void a_group_given_as_a_task_gets_its_key(void **state)
{
    (void)state;
    struct result_fixture *fixture = result_fixture_create();
    annotation_fixture_type(fixture, "batch", "app", TASK_KIND_GROUP);
    result_fixture_add(fixture, "main", 1);
    OPEN(fixture);
    CLEANUP(report_cleanup)
    struct report *report = ASK(profile, "hotspots", "filter", "task=batch");
    assert_true(result_fixture_warns(report, "use --filter 'group=batch'"));
}

static void hitches_warn_of_the_samples_as_a_whole(void **state)
{
    (void)state;
    struct result_fixture *fixture = result_fixture_create();
    annotation_fixture_add_frame(fixture, "game", (struct frame_row){0, 900, 1, .number = 1});
    annotation_fixture_add_frame(fixture, "game", (struct frame_row){1000, 100, 2, .number = 2});
    result_fixture_add_row(fixture, "[broken stack];slow", (struct sample_row){1, .weight = 90});
    result_fixture_add_row(fixture, "main;usual", (struct sample_row){1001, .weight = 90});
    OPEN(fixture);
    CLEANUP(report_cleanup) struct report *all = ASK(profile, "hitches");
    assert_true(result_fixture_warns(all, "50.0% of the stacks"));
    assert_false(result_fixture_warns(all, "100.0% of the stacks"));
    CLEANUP(report_cleanup)
    struct report *slow = ASK(profile, "hitches", "filter", "function=slow");
    assert_false(result_fixture_warns(slow, "No sample matches"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tree_follows_named_parents_and_groups),
        cmocka_unit_test(parents_and_groups_are_relations_too),
        cmocka_unit_test(parents_may_form_a_cycle_or_a_long_chain),
        cmocka_unit_test(an_event_is_not_the_task_of_its_name),
        cmocka_unit_test(a_region_covers_the_tasks_of_every_thread),
        cmocka_unit_test(a_domain_chooses_among_frames),
        cmocka_unit_test(hitches_leave_out_frames_that_are_not_whole),
        cmocka_unit_test(metadata_keeps_its_type_and_the_latest_value_counts),
        cmocka_unit_test(counters_compare_by_their_type),
        cmocka_unit_test(the_parts_of_a_profile_keep_their_instances_apart),
        cmocka_unit_test(keys_without_a_meaning_are_refused),
        cmocka_unit_test(the_summary_tells_what_was_odd),
        cmocka_unit_test(wild_numbers_crash_no_view),
        cmocka_unit_test(percentiles_beyond_the_exact_limit_keep_their_bound),
        cmocka_unit_test(percentiles_below_the_limit_are_exact_at_any_length),
        cmocka_unit_test(a_group_given_as_a_task_gets_its_key),
        cmocka_unit_test(hitches_warn_of_the_samples_as_a_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
