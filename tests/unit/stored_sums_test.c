/* stored_sums_test.c: a result's sums and its digest give what its samples do, or are not used. */
#include "query/stored_sums.h"

#include "annotation_fixture.h"
#include "testing.h"

#define YIELD "main;/usr/lib/libc.so.6!sched_yield"
#define DRAWN "main;work@a.c:3 ~700 work@a.c:1 ~300 work@a.c:2|helper@b.h:9"

enum {
    SAMPLE_COUNT = 300000,
    TASK_COUNT = 2 * SAMPLE_COUNT, /* Too many for a summary to read. */
    PROGRAM_COUNT = 8,
};

struct results {
    const char *plain, *summed;
    uint32_t yield_address;
};

/* Adds the rows, and then the sums if `adds_sums`. */
static const char *extend(const char *path, const struct store_batch *batch, bool adds_sums)
{
    const char *new_path = testing_temporary_path();
    CLEANUP(store_reader_cleanup) struct store_reader *reader = NULL;
    CLEANUP(os_output_cleanup) struct os_output *output = NULL;
    CLEANUP(store_writer_cleanup) struct store_writer *writer = NULL;
    assert_ok(store_reader_open(path, &reader));
    assert_ok(os_output_create(new_path, &output));
    assert_ok(store_writer_extend(output, reader, &writer));
    if (batch)
        assert_ok(store_writer_commit(writer, batch));
    if (adds_sums)
        assert_ok(stored_sums_add(new_path, writer));
    assert_ok(store_writer_finish(writer));
    return new_path;
}

/* Each sample but the first gets a task stack of its own. Many lie in the first one, which by the
 * end is long past, or are that one. */
static uint32_t add_task_stack(struct result_fixture *fixture, uint32_t id, uint64_t *random)
{
    static const char *const names[] = {"load", "draw", "mix"};
    struct task_stack_row row = {.task = id};
    if (id == 1) {
        row.type = annotation_fixture_type(fixture, "level", "game", TASK_KIND_TASK);
    } else {
        row.parent = testing_random(random, 2) ? 1 : 0;
        row.type = annotation_fixture_type(fixture, names[testing_random(random, COUNT_OF(names))],
                                           NULL, TASK_KIND_TASK);
    }
    store_batch_add(fixture->batch, TABLE_TASK_STACKS, &row);
    for (int i = 0; i < TASK_COUNT / SAMPLE_COUNT; i++)
        annotation_fixture_add_task(fixture, (struct task_row){.id = id, .type = row.type});
    return testing_random(random, 3) ? id : (uint32_t)testing_random(random, 2);
}

static int make_results(void **state)
{
    static const char *const stacks[] = {YIELD,      DRAWN,         "main;walk;walk",
                                         "[kernel]", "[unsampled]", "[broken stack];lost"};
    static struct results results;
    struct result_fixture *fixture = result_fixture_create();
    uint32_t other = result_fixture_thread(fixture, "other", 101, 100);
    for (uint32_t pid = 200; pid < 200 + PROGRAM_COUNT; pid++)
        result_fixture_thread(fixture, "tool", pid, pid);
    uint32_t yield = result_fixture_stack(fixture, YIELD);
    const struct stack_row *rows = store_batch_rows(fixture->batch, TABLE_STACKS, &(size_t){0});
    results.yield_address = rows[yield - 1].address;
    store_batch_add(fixture->batch, TABLE_WAIT_SITES,
                    &(struct wait_site_row){results.yield_address, WAIT_SITE_SYSTEM_CALL});

    struct sample_row models[COUNT_OF(stacks)];
    for (size_t i = 0; i < COUNT_OF(stacks); i++)
        models[i] = result_fixture_add_row(fixture, stacks[i], (struct sample_row){.weight = 1});
    uint64_t random = 1;
    for (uint64_t i = 1; i <= SAMPLE_COUNT; i++) {
        struct sample_row row = models[testing_random(&random, COUNT_OF(models))];
        row.time_ns = RESULT_FIXTURE_START_NS + i * 10 * NS_PER_MS;
        row.weight = 1 + testing_random(&random, NS_PER_MS);
        row.thread = testing_random(&random, 2) ? other : 1;
        row.flags |= testing_random(&random, 9) ? 0 : SAMPLE_STITCHED;
        row.task_stack = add_task_stack(fixture, (uint32_t)i, &random);
        store_batch_add(fixture->batch, TABLE_SAMPLES, &row);
    }
    results.plain = result_fixture_write(fixture);
    results.summed = extend(results.plain, NULL, true);
    *state = &results;
    return 0;
}

static struct profile *open_all(const char *const *paths, size_t count)
{
    struct profile *profile = NULL;
    assert_ok(profile_open(paths, count, &profile));
    return profile;
}

#define OPEN(...) open_all((const char *[]){__VA_ARGS__}, COUNT_OF(((const char *[]){__VA_ARGS__})))

static void assert_same_tables(const struct report *a, const struct report *b)
{
    assert_true(a->rows.count > 0);
    assert_int_equal(a->rows.count, b->rows.count);
    assert_int_equal(a->columns.count, b->columns.count);
    assert_int_equal(a->whole_ns, b->whole_ns);
    for (size_t at = 0; at < a->columns.count; at++) {
        assert_string_equal(a->columns.items[at].id, b->columns.items[at].id);
        assert_int_equal(a->columns.items[at].flags, b->columns.items[at].flags);
    }
    for (size_t row = 0; row < a->rows.count; row++) {
        const struct report_row *one = &a->rows.items[row], *other = &b->rows.items[row];
        const struct cell complete = cell_text("complete"); /* Not so with any damage. */
        if (cell_compare(one->cells, &complete) == 0)
            continue;
        assert_int_equal(one->flags, other->flags);
        for (size_t at = 0; at < a->columns.count; at++) {
            assert_int_equal(one->cells[at].type, other->cells[at].type);
            assert_int_equal(cell_compare(&one->cells[at], &other->cells[at]), 0);
        }
    }
}

static void assert_same_answer(const struct profile *one, const struct profile *other,
                               const char *const *question)
{
    CLEANUP(report_cleanup) struct report *a = result_fixture_ask(one, question);
    CLEANUP(report_cleanup) struct report *b = result_fixture_ask(other, question);
    assert_same_tables(a, b);
    assert_int_equal(a->sections.count, b->sections.count);
    for (size_t at = 0; at < a->sections.count; at++) {
        if (a->sections.items[at].table)
            assert_same_tables(a->sections.items[at].table, b->sections.items[at].table);
    }
}

/* Closes both. */
static void assert_same_answers(struct profile *one, struct profile *other)
{
    assert_same_answer(one, other, (const char *[]){"hotspots", "group-by", "line", NULL});
    assert_same_answer(one, other, (const char *[]){"text:summary", NULL});
    profile_close(one);
    profile_close(other);
}

/* A copy with one byte changed in the table's last block. */
static const char *damage(const char *path, enum table table)
{
    CLEANUP(store_reader_cleanup) struct store_reader *reader = NULL;
    CLEANUP(text_release) struct text bytes = {0};
    CLEANUP(os_output_cleanup) struct os_output *output = NULL;
    assert_ok(store_reader_open(path, &reader));
    assert_ok(os_file_read(path, 64 * MIB, &bytes));
    size_t count = 0;
    const struct store_block *blocks = store_reader_blocks(reader, table, &count);
    assert_true(count > 0);
    bytes.data[block_end(&blocks[count - 1]) - 1] ^= 1;
    const char *new_path = testing_temporary_path();
    assert_ok(os_output_create(new_path, &output));
    assert_ok(os_output_write(output, bytes.data, bytes.length));
    return new_path;
}

/* A query that reads the samples has fewer once they are damaged, and says so. */
static bool is_answered_by_sums(const char *path)
{
    CLEANUP(profile_cleanup) struct profile *profile = OPEN(damage(path, TABLE_SAMPLES));
    CLEANUP(report_cleanup) struct report *report = ASK(profile, "hotspots");
    return !result_fixture_warns(report, "cannot be read");
}

/* Past its deadline, a profile's scans give no rows. */
static bool is_answered_by_digest(const char *path)
{
    CLEANUP(profile_cleanup) struct profile *profile = OPEN(path);
    CLEANUP(report_cleanup) struct report *report = ASK(profile, "text:summary");
    CLEANUP(arena_release) struct arena arena = {0};
    CLEANUP(report_cleanup)
    struct report *unread = ASK(profile_with_deadline(profile, 1, &arena), "text:summary");
    return report->whole_ns == unread->whole_ns;
}

static void sums_answer_as_the_samples_do(void **state)
{
    const struct results *results = *state;
    assert_true(is_answered_by_sums(results->summed));
    assert_false(is_answered_by_sums(results->plain));
    assert_true(is_answered_by_digest(results->summed));
    assert_false(is_answered_by_digest(results->plain));
    assert_same_answers(OPEN(results->summed), OPEN(results->plain));

    CLEANUP(profile_cleanup) struct profile *profile = OPEN(results->summed);
    CLEANUP(report_cleanup) struct report *report = ASK(profile, "hotspots");
    size_t kernel = result_fixture_find_row(report, "function", "[kernel]");
    assert_true(result_fixture_cell(report, kernel, "spin_s").integer > 0);
    assert_true(result_fixture_cell(report, kernel, "effective_s").integer > 0);
}

static void so_they_do_with_any_option(void **state)
{
    static const char *const questions[][4] = {
        {"hotspots"},
        {"hotspots", "attribution", "raw"},
        {"hotspots", "stack-mode", "user"},
        {"hotspots", "group-by", "thread"},
        {"hotspots", "from", "1000"},
        {"hotspots", "user-code", "libc.so.6"},
        {"bottom-up", "under", "helper"},
        {"top-down", "inline", "off"},
        {"summary", "user-code", "libc.so.6"},
        {"summary", "under", "walk"},
        {"summary", "filter", "task=mix"},
        {"summary", "to", "1000"},
        {"text:summary", "limit", "2"},
        {"text:summary", "inline", "off"},
        {"text:summary", "attribution", "raw"},
        {"text:summary", "stack-mode", "user"},
    };
    const struct results *results = *state;
    CLEANUP(profile_cleanup) struct profile *summed = OPEN(results->summed);
    CLEANUP(profile_cleanup) struct profile *plain = OPEN(results->plain);
    for (size_t i = 0; i < COUNT_OF(questions); i++)
        assert_same_answer(summed, plain, questions[i]);
}

static void parts_may_have_sums_or_lack_them(void **state)
{
    const struct results *results = *state;
    const char *plain = extend(results->plain, NULL, false);
    const char *summed = extend(results->plain, NULL, true);
    assert_same_answers(OPEN(results->summed, summed), OPEN(results->plain, plain));
    assert_same_answers(OPEN(results->summed, plain), OPEN(results->plain, plain));
}

static void damaged_sums_give_way_to_the_samples(void **state)
{
    const struct results *results = *state;
    assert_same_answers(OPEN(damage(results->summed, TABLE_SAMPLE_SUMS)), OPEN(results->plain));
}

static void a_damaged_digest_gives_way_too(void **state)
{
    const struct results *results = *state;
    const char *damaged = damage(results->summed, TABLE_DIGEST_TOPS);
    assert_false(is_answered_by_digest(damaged));
    assert_same_answers(OPEN(damaged), OPEN(results->plain));
}

static void no_digest_is_made_of_a_damaged_result(void **state)
{
    const struct results *results = *state;
    assert_false(
        is_answered_by_digest(extend(damage(results->plain, TABLE_TASK_STACKS), NULL, true)));
}

static void a_summary_finds_damage_in_what_it_does_not_need(void **state)
{
    const struct results *results = *state;
    static const enum table tables[] = {TABLE_SAMPLES, TABLE_TASKS, TABLE_TASK_STACKS};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        CLEANUP(profile_cleanup) struct profile *profile = OPEN(damage(results->summed, tables[i]));
        CLEANUP(report_cleanup) struct report *report = ASK(profile, "summary");
        size_t row = result_fixture_find_row(report, "name", "complete");
        assert_string_equal(result_fixture_cell(report, row, "value").text, "no");
        assert_true(result_fixture_warns(report, "damaged"));
    }
}

static void sums_that_are_out_of_date_are_passed_over_and_made_again(void **state)
{
    const struct results *results = *state;
    CLEANUP(store_batch_cleanup) struct store_batch *batch = store_batch_create();
    store_batch_add(batch, TABLE_WAIT_SITES, &(struct wait_site_row){results->yield_address, 0});
    const char *plain = extend(results->plain, batch, false);
    const char *stale = extend(results->summed, batch, false);
    assert_false(is_answered_by_sums(stale));
    assert_false(is_answered_by_digest(stale));
    assert_same_answers(OPEN(stale), OPEN(plain));

    const char *twice_renewed = extend(extend(stale, NULL, true), NULL, true);
    assert_true(is_answered_by_sums(twice_renewed));
    assert_true(is_answered_by_digest(twice_renewed));
    assert_same_answers(OPEN(twice_renewed), OPEN(plain));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sums_answer_as_the_samples_do),
        cmocka_unit_test(so_they_do_with_any_option),
        cmocka_unit_test(parts_may_have_sums_or_lack_them),
        cmocka_unit_test(damaged_sums_give_way_to_the_samples),
        cmocka_unit_test(a_damaged_digest_gives_way_too),
        cmocka_unit_test(no_digest_is_made_of_a_damaged_result),
        cmocka_unit_test(a_summary_finds_damage_in_what_it_does_not_need),
        cmocka_unit_test(sums_that_are_out_of_date_are_passed_over_and_made_again),
    };
    return cmocka_run_group_tests(tests, make_results, NULL);
}
