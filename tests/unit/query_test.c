/* Views, keys, filters and warnings, on small results whose answers can be worked out by hand. */
#include <stdlib.h>

#include "base/os_file.h"
#include "base/os_thread.h"
#include "result_fixture.h"
#include "testing.h"

#define PROFILE(name, fixture) \
    CLEANUP(profile_cleanup) struct profile *(name) = result_fixture_open(fixture)
#define REPORT(name, profile, ...) \
    CLEANUP(report_cleanup) struct report *(name) = ASK(profile, __VA_ARGS__)
#define assert_refused(profile, text, ...)                                          \
    assert_fails(result_fixture_query(profile, (const char *[]){__VA_ARGS__, NULL}, \
                                      &(struct report *){NULL}),                    \
                 text)
#define KEPT_NS(profile, ...) kept_ns(ASK(profile, "hotspots", __VA_ARGS__))

static int64_t number(const struct report *report, const char *key, const char *value,
                      const char *column)
{
    return result_fixture_cell(report, result_fixture_find_row(report, key, value), column).integer;
}

static const char *text(const struct report *report, const char *key, const char *value,
                        const char *column)
{
    return result_fixture_cell(report, result_fixture_find_row(report, key, value), column).text;
}

/* Frees the report. */
static int64_t kept_ns(struct report *report)
{
    int64_t sum_ns = 0;
    for (size_t row = 0; row < report->rows.count; row++)
        sum_ns += result_fixture_cell(report, row, "self_s").integer;
    report_destroy(report);
    return sum_ns;
}

/* Each weight is a power of two, so a sum tells which samples were kept. */
static struct result_fixture *varied_fixture(void)
{
    struct result_fixture *fixture = result_fixture_create();
    uint32_t worker = result_fixture_thread(fixture, "io worker", 101, 100);
    uint32_t child = result_fixture_thread(fixture, "main", 300, 300);
    result_fixture_add(fixture, "main@src/a.c:5;ns::parse(int)@src/a.c:10", 1);
    result_fixture_add(fixture, "main@src/a.c:6;ns::parse(char const*) const@src/a.c:20", 2);
    result_fixture_add_row(fixture, "run;libz.so.1!deflate@z/deflate.c:10",
                           (struct sample_row){.weight = 4, .thread = worker, .cpu = 3});
    result_fixture_add_row(fixture, "main@src/a.c:7;list<int>::sort@src/a.c:30|swap@src/b.h:2",
                           (struct sample_row){.weight = 8, .thread = child, .time_ns = NS_PER_S});
    result_fixture_add(fixture, "main@src/a.c:8;other::sort", 16);
    result_fixture_add(fixture, "main@src/a.c:9;libz.so.1!0x1f00", 32);
    result_fixture_add(fixture, "[kernel]", 64);
    return fixture;
}

static void recursion_counts_once_in_total_time(void **state)
{
    (void)state;
    struct result_fixture *fixture = result_fixture_create();
    result_fixture_add(fixture, "main;walk;walk", 3000);
    result_fixture_add(fixture, "main;walk;hash", 2000);
    result_fixture_add(fixture, "main", 1000);
    PROFILE(profile, fixture);
    REPORT(report, profile, "hotspots");
    assert_int_equal(result_fixture_find_row(report, "function", "walk"), 0);
    assert_int_equal(number(report, "function", "walk", "self_s"), 3000);
    assert_int_equal(number(report, "function", "walk", "total_s"), 3000 + 2000);
    assert_int_equal(number(report, "function", "walk", "effective_s"), 3000);
}

static void filters_take_what_users_type(void **state)
{
    (void)state;
    static const struct {
        const char *filter;
        int64_t kept_ns;
    } cases[] = {
        {"thread=io worker", 4},
        {"thread=101", 4},
        {"thread=io worker (101)", 4},
        {"thread!=main", 4},
        {"thread~^io", 4},
        {"thread = 300", 8},
        {"process=300", 8},
        {"process=app", 127},
        {"cpu>2", 4},
        {"cpu<=0", 123},
        {"host=testhost", 127},
        {"function=ns::parse", 3},
        {"function=ns::parse(int)", 1},
        {"function~^(swap|def)", 12},
        {"function!~[a-z]$", 32 + 64},
        {"function=main", 0},
        {"function=[kernel]", 64},
        {"module=libz.so.1", 36},
        {"module=libz", 36},
        {"module=/opt/libz.so.1", 36},
        {"file=a.c", 3},
        {"file=src/a.c", 3},
        {"file=c/a.c", 0},
        {"line=10", 5},
        {"line=a.c:10", 1},
        {"line>10", 2},
        {"address=0x1F00", 32},
        {"event=cpu-clock", 127},
    };
    PROFILE(profile, varied_fixture());
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        int64_t found_ns = KEPT_NS(profile, "filter", cases[i].filter);
        if (found_ns != cases[i].kept_ns)
            fail_msg("%s keeps %d", cases[i].filter, (int)found_ns);
    }
    assert_int_equal(KEPT_NS(profile, "filter", "line>9", "filter", "line<11"), 5);
    assert_int_equal(KEPT_NS(profile, "to", "1"), 7);
    assert_int_equal(KEPT_NS(profile, "from", "1"), 120);
}

static void functions_are_found_by_any_clear_name(void **state)
{
    (void)state;
    PROFILE(profile, varied_fixture());
    assert_int_equal(KEPT_NS(profile, "under", "ns::parse"), 3);
    assert_int_equal(KEPT_NS(profile, "under", "parse"), 3);
    assert_int_equal(KEPT_NS(profile, "under", "ns::parse(int)"), 1);
    assert_int_equal(KEPT_NS(profile, "under", "parse(char const *)"), 2);
    assert_int_equal(KEPT_NS(profile, "under", "list::sort"), 8);
    assert_int_equal(KEPT_NS(profile, "under", "libz.so.1+0x1f00"), 32);
    assert_int_equal(KEPT_NS(profile, "under", "[kernel]"), 64);
    assert_int_equal(KEPT_NS(profile, "under", "swap", "inline", "off"), 8);

    REPORT(report, profile, "callers", "function", "ns::parse(int)");
    assert_int_equal(report->rows.count, 2);
    assert_int_equal(number(report, "role", "caller", "line"), 5);
    assert_int_equal(number(report, "role", "self", "total_s"), 1);
}

static void wrong_questions_get_the_right_choices(void **state)
{
    (void)state;
    PROFILE(profile, varied_fixture());
    assert_refused(profile, "nearest names are:\n  deflate", "callers", "function", "deflat");
    assert_refused(profile, "ambiguous", "callers", "function", "sort");
    assert_refused(profile, "other::sort", "callers", "function", "sort");
    assert_refused(profile, "ns::parse(int)", "callers", "function", "ns::parse(long)");
    assert_refused(profile, "needs --function", "callers");
    assert_refused(profile, "did you mean 'thread'", "hotspots", "group-by", "function,threads");
    assert_refused(profile, "unknown key ''", "hotspots", "group-by", "function,");
    assert_refused(profile, "self_s, total_s", "top-down", "sort", "time");
    assert_refused(profile, "KEY=VALUE", "hotspots", "filter", "thread");
    assert_refused(profile, "compares numbers", "hotspots", "filter", "line>x");
    assert_refused(profile, "not a regular expression", "hotspots", "filter", "function~(");
    assert_refused(profile, "repeats too much", "hotspots", "filter", "function~(a{999}){999}");
    assert_refused(profile, "before --to", "hotspots", "from", "2", "to", "1");
    assert_refused(profile, "cannot be grouped", "summary", "group-by", "thread");

    REPORT(report, profile, "hotspots", "filter", "thread=mian");
    assert_true(result_fixture_warns(report, "did you mean 'main'"));
}

static void inlined_frames_are_marked_and_fold_into_their_hosts(void **state)
{
    (void)state;
    struct result_fixture *fixture = result_fixture_create();
    result_fixture_add(fixture, "main;host@a.c:3|always@a.h:7", 1);
    result_fixture_add(fixture, "main;host@a.c:4|sometimes@a.h:9", 2);
    result_fixture_add(fixture, "main;sometimes@a.h:9", 4);
    PROFILE(profile, fixture);
    REPORT(shown, profile, "hotspots");
    assert_string_equal(text(shown, "function", "always", "inlined"), "yes");
    assert_string_equal(text(shown, "function", "sometimes", "inlined"), "partly");
    assert_string_equal(text(shown, "function", "host", "inlined"), "no");
    assert_int_equal(number(shown, "function", "host", "total_s"), 3);
    REPORT(folded, profile, "hotspots", "inline", "off");
    assert_int_equal(number(folded, "function", "host", "self_s"), 3);
    assert_int_equal(number(folded, "function", "sometimes", "self_s"), 4);
}

static void corrected_attribution_follows_the_shares(void **state)
{
    (void)state;
    const char *stack = "main;after ~250 seldom ~750 often";
    struct result_fixture *fixture = result_fixture_create();
    for (int i = 0; i < 4000; i++)
        result_fixture_add(fixture, stack, NS_PER_MS);
    result_fixture_add_row(fixture, stack,
                           (struct sample_row){.weight = 5, .event = RESULT_FIXTURE_PRECISE_EVENT});
    PROFILE(profile, fixture);
    REPORT(corrected, profile, "hotspots");
    assert_in_range(number(corrected, "function", "seldom", "samples"), 1000 - 120, 1000 + 120);
    assert_int_equal(number(corrected, "function", "after", "self_s"), 5);
    assert_int_equal(KEPT_NS(profile, "filter", "function=often"),
                     number(corrected, "function", "often", "self_s"));
    REPORT(raw, profile, "hotspots", "attribution", "raw");
    assert_int_equal(number(raw, "function", "after", "samples"), 4001);
}

static void rows_are_sorted_limited_and_cut_on_request(void **state)
{
    (void)state;
    struct result_fixture *fixture = result_fixture_create();
    result_fixture_add(fixture, "main;z_large", 100000);
    for (char stack[] = "main;a"; stack[5] <= 'y'; stack[5]++)
        result_fixture_add(fixture, stack, stack[5]);
    PROFILE(profile, fixture);
    REPORT(by_name, profile, "top-down", "sort", "function", "limit", "3");
    assert_int_equal(by_name->rows.count, 3);
    assert_int_equal(result_fixture_find_row(by_name, "function", "b"), 2);
    REPORT(rising, profile, "hotspots", "sort", "total_s:asc");
    assert_int_equal(result_fixture_find_row(rising, "function", "main"), 26);
    REPORT(for_reading, profile, "text:top-down");
    assert_int_equal(for_reading->rows.count, 2);
    assert_non_null(strstr(for_reading->notes.items[0], "25 branches under 0.5%"));
    REPORT(whole, profile, "text:top-down", "limit", "all");
    assert_int_equal(whole->rows.count, 27);
    REPORT(large, profile, "hotspots", "min-percent", "1");
    assert_int_equal(large->rows.count, 1);
}

static void a_leading_thread_key_keeps_each_threads_rows_together(void **state)
{
    (void)state;
    struct result_fixture *fixture = result_fixture_create();
    uint32_t worker = result_fixture_thread(fixture, "worker", 101, 100);
    result_fixture_add(fixture, "a", 5);
    result_fixture_add(fixture, "b", 3);
    result_fixture_add_row(fixture, "c", (struct sample_row){.weight = 4, .thread = worker});
    PROFILE(profile, fixture);
    REPORT(by_thread, profile, "bottom-up", "group-by", "thread");
    assert_int_equal(result_fixture_find_row(by_thread, "function", "c"), 2);
    assert_non_null(strstr(by_thread->rows.items[2].heading, "worker (101)"));
    REPORT(by_function, profile, "bottom-up", "group-by", "function,thread");
    assert_int_equal(result_fixture_find_row(by_function, "function", "c"), 1);
}

static void deep_recursion_needs_no_deep_c_stack(void **state)
{
    (void)state;
    const int depth = 200000;
    CLEANUP(text_release) struct text stack = {0};
    text_append_string(&stack, "main");
    for (int i = 0; i < depth; i++)
        text_append_string(&stack, ";walk");
    struct result_fixture *fixture = result_fixture_create();
    result_fixture_add(fixture, stack.data, 7);
    PROFILE(profile, fixture);
    REPORT(down, profile, "top-down");
    assert_int_equal(result_fixture_cell(down, depth, "self_s").integer, 7);
    REPORT(up, profile, "bottom-up");
    assert_int_equal(number(up, "function", "main", "depth"), depth);
    REPORT(callers, profile, "callers", "function", "walk");
    assert_int_equal(number(callers, "role", "callee", "total_s"), 7);
}

static void text_finds_the_caller_of_a_recursion_of_many_depths(void **state)
{
    (void)state;
    CLEANUP(text_release) struct text stack = {0};
    text_append_string(&stack, "main");
    struct result_fixture *fixture = result_fixture_create();
    for (int i = 0; i < 500; i++) {
        text_append_string(&stack, ";walk");
        result_fixture_add(fixture, stack.data, 2);
    }
    PROFILE(profile, fixture);
    REPORT(joined, profile, "text:bottom-up");
    assert_int_equal(joined->rows.count, 2);
    assert_true(joined->rows.items[0].flags & ROW_RECURSIVE);
    assert_int_equal(number(joined, "function", "main", "self_s"), 500 * 2);
    REPORT(whole, profile, "text:bottom-up", "limit", "all");
    assert_int_equal(whole->rows.count, 500 + 500);
}

static void the_summary_says_how_far_to_trust_it(void **state)
{
    (void)state;
    struct result_fixture *fixture = result_fixture_create();
    result_fixture_add(fixture, "[broken stack];libasm.so!outer;inner", 100);
    result_fixture_add_row(fixture, "main;deep",
                           (struct sample_row){.weight = 100, .flags = SAMPLE_STITCHED});
    result_fixture_add(fixture, "main;libbare.so!0x40", 100);
    result_fixture_add(fixture, "[kernel]", 100);
    store_batch_set_statistic(fixture->batch, STATISTIC_LOST_SAMPLES, 9);
    store_batch_set_statistic(fixture->batch, STATISTIC_THROTTLES, 2);
    store_batch_add(fixture->batch, TABLE_LOSSES,
                    &(struct loss_row){101 * NS_PER_S, 103 * NS_PER_S, 9});
    store_batch_add(fixture->batch, TABLE_NOTES, &(struct note_row){"A note."});
    store_batch_add(fixture->batch, TABLE_MODULE_STATES,
                    &(struct module_state_row){.module = 1, .problem = "A problem."});
    PROFILE(profile, fixture);
    REPORT(report, profile, "summary");
    assert_int_equal(number(report, "name", "cpu_s", "value"), 400);
    assert_int_equal(number(report, "name", "samples", "value"), 3);
    assert_int_equal(number(report, "name", "broken_stacks", "value"), 1);
    assert_int_equal(number(report, "name", "stitched_stacks", "value"), 1);
    assert_int_equal(number(report, "name", "lost_samples", "value"), 9);
    assert_string_equal(text(report, "name", "complete", "value"), "yes");
    static const char *const warnings[] = {
        "broken, in libasm.so (1)",
        "9 from 1.000 s to 3.000 s",
        "throttled",
        "A note.",
        "A problem.",
        "libbare.so has 25.0%",
        "25.0% of the time is [kernel]",
        "Too few samples (3)",
    };
    for (size_t i = 0; i < COUNT_OF(warnings); i++) {
        if (!result_fixture_warns(report, warnings[i]))
            fail_msg("no warning holds '%s'", warnings[i]);
    }
}

static void an_unfinished_result_warns_in_every_view(void **state)
{
    (void)state;
    struct result_fixture *fixture = varied_fixture();
    fixture->is_unfinished = true;
    PROFILE(profile, fixture);
    static const char *const names[] = {"summary", "hotspots", "top-down", "bottom-up", "callers"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        REPORT(report, profile, names[i], "function", "main");
        assert_true(result_fixture_warns(report, "incomplete"));
    }
}

/* Flips a byte in the first block of samples, and gives the number of samples in it. */
static uint32_t damage_first_block(const char *path)
{
    CLEANUP(store_reader_cleanup) struct store_reader *reader = NULL;
    assert_ok(store_reader_open(path, &reader));
    size_t count = 0;
    const struct store_block *block = store_reader_blocks(reader, TABLE_SAMPLES, &count);
    assert_true(count > 1);
    FILE *file = fopen(path, "r+b");
    assert_non_null(file);
    fseek(file, (long)block_end(block) - 1, SEEK_SET);
    fputc(~store_reader_layout(reader)->file.data[block_end(block) - 1], file);
    fclose(file);
    return block->row_count;
}

static void a_damaged_block_is_skipped_with_a_warning(void **state)
{
    (void)state;
    struct result_fixture *fixture = result_fixture_create();
    for (int i = 0; i < BLOCK_ROW_LIMIT + 1; i++)
        result_fixture_add(fixture, "main", 1);
    const char *path = result_fixture_write(fixture);
    uint32_t damaged_count = damage_first_block(path);
    CLEANUP(profile_cleanup) struct profile *profile = NULL;
    assert_ok(profile_open(&path, 1, &profile));
    REPORT(report, profile, "summary");
    assert_int_equal(number(report, "name", "samples", "value"),
                     BLOCK_ROW_LIMIT + 1 - damaged_count);
    assert_string_equal(text(report, "name", "complete", "value"), "no");
    assert_true(result_fixture_warns(report, "damaged"));
}

static void parts_with_their_own_ids_read_as_one(void **state)
{
    (void)state;
    struct result_fixture *other = result_fixture_create();
    store_batch_set_property(other->batch, PROPERTY_HOST, "elsewhere");
    result_fixture_add(other, "start;libz.so.1!after ~1000 deflate", 128);
    const char *paths[] = {result_fixture_write(varied_fixture()), result_fixture_write(other)};
    CLEANUP(profile_cleanup) struct profile *profile = NULL;
    assert_ok(profile_open(paths, COUNT_OF(paths), &profile));
    REPORT(functions, profile, "hotspots");
    assert_int_equal(number(functions, "function", "deflate", "self_s"), 4 + 128);
    assert_int_equal(number(functions, "function", "start", "total_s"), 128);
    REPORT(hosts, profile, "hotspots", "group-by", "host");
    assert_int_equal(number(hosts, "host", "testhost", "self_s"), 127);
    assert_int_equal(number(hosts, "host", "elsewhere", "self_s"), 128);
}

struct race {
    const struct profile *profile;
    int64_t kept_ns[200];
};

static void run_one(void *context, size_t index, unsigned worker)
{
    (void)worker;
    struct race *race = context;
    race->kept_ns[index] = KEPT_NS(race->profile, "filter", index % 2 ? "cpu=3" : "file~a.c");
}

static void queries_share_a_profile_across_threads(void **state)
{
    (void)state;
    PROFILE(profile, varied_fixture());
    struct race race = {.profile = profile};
    os_thread_for_each(COUNT_OF(race.kept_ns), run_one, &race);
    for (size_t i = 0; i < COUNT_OF(race.kept_ns); i++)
        assert_int_equal(race.kept_ns[i], i % 2 ? 4 : 3);
}

static void names_may_be_typed_as_in_the_source_or_as_shown(void **state)
{
    (void)state;
    struct result_fixture *fixture = result_fixture_create();
    result_fixture_add(fixture, "f(char const*, long)", 1);
    result_fixture_add(fixture, "f(char*, long)", 2);
    result_fixture_add(fixture, "f(map<int const*, unsigned int> const&)", 4);
    result_fixture_add(fixture, "f()", 8);
    result_fixture_add(fixture, "bad\xff", 16);
    PROFILE(profile, fixture);
    assert_int_equal(KEPT_NS(profile, "under", "f(const char*, long)"), 1);
    assert_int_equal(KEPT_NS(profile, "filter", "function=f(const char *,long int)"), 1);
    assert_int_equal(KEPT_NS(profile, "under", "f(char *const, const long)"), 2);
    assert_int_equal(KEPT_NS(profile, "under", "f(const map<const int *, unsigned> &)"), 4);
    assert_int_equal(KEPT_NS(profile, "under", "f(void)"), 8);
    assert_refused(profile, "no function", "hotspots", "under", "f(char*, long long)");
    assert_int_equal(KEPT_NS(profile, "under", "bad\\xff"), 16);
    assert_int_equal(KEPT_NS(profile, "filter", "function=bad\\xff"), 16);
}

static void a_place_is_empty_only_where_nothing_tells_it(void **state)
{
    (void)state;
    struct result_fixture *fixture = result_fixture_create();
    result_fixture_add(fixture, "main;lambda@a.c:9", 2);
    result_fixture_add(fixture, "main;lambda@a.c:7", 1);
    result_fixture_add(fixture, "main", 4);
    PROFILE(profile, fixture);
    REPORT(callers, profile, "callers", "function", "lambda");
    assert_int_equal(number(callers, "role", "self", "line"), 7);
    REPORT(lines, profile, "hotspots", "group-by", "file,line");
    assert_int_equal(result_fixture_cell(lines, 0, "file").type, CELL_EMPTY);
    assert_int_equal(result_fixture_cell(lines, 0, "line").type, CELL_EMPTY);
    assert_int_equal(KEPT_NS(profile, "filter", "line=0"), 4);
    REPORT(by_fiber, profile, "top-down", "group-by", "fiber");
    assert_non_null(strstr(by_fiber->rows.items[0].heading, "Fiber [none]:"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(recursion_counts_once_in_total_time),
        cmocka_unit_test(filters_take_what_users_type),
        cmocka_unit_test(functions_are_found_by_any_clear_name),
        cmocka_unit_test(wrong_questions_get_the_right_choices),
        cmocka_unit_test(inlined_frames_are_marked_and_fold_into_their_hosts),
        cmocka_unit_test(corrected_attribution_follows_the_shares),
        cmocka_unit_test(rows_are_sorted_limited_and_cut_on_request),
        cmocka_unit_test(a_leading_thread_key_keeps_each_threads_rows_together),
        cmocka_unit_test(deep_recursion_needs_no_deep_c_stack),
        cmocka_unit_test(text_finds_the_caller_of_a_recursion_of_many_depths),
        cmocka_unit_test(the_summary_says_how_far_to_trust_it),
        cmocka_unit_test(an_unfinished_result_warns_in_every_view),
        cmocka_unit_test(a_damaged_block_is_skipped_with_a_warning),
        cmocka_unit_test(parts_with_their_own_ids_read_as_one),
        cmocka_unit_test(queries_share_a_profile_across_threads),
        cmocka_unit_test(names_may_be_typed_as_in_the_source_or_as_shown),
        cmocka_unit_test(a_place_is_empty_only_where_nothing_tells_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
