/* store_test.c: a result gives back what was committed, and nothing else. */
#include <stdio.h>
#include <stdlib.h>

#include "store/task_lanes.h"
#include "store/verification.h"
#include "store/writer.h"
#include "testing.h"

enum {
    COMMIT_COUNT = 3
};

struct file {
    const char *path;
    struct os_output *output;
    struct store_writer *writer;
    struct store_batch *batch;
};

static struct file start_file(void)
{
    struct file file = {.path = testing_temporary_path(), .batch = store_batch_create()};
    assert_ok(os_output_create(file.path, &file.output));
    assert_ok(store_writer_create(file.output, &file.writer));
    return file;
}

static void commit(struct file *file)
{
    assert_ok(store_writer_commit(file->writer, file->batch));
    store_batch_clear(file->batch);
}

static void finish_file(struct file *file)
{
    store_batch_set_statistic(file->batch, STATISTIC_FINISHED, 1);
    commit(file);
    assert_ok(store_writer_finish(file->writer));
    assert_ok(os_output_publish(file->output));
    store_writer_destroy(file->writer);
    os_output_close(file->output);
    store_batch_destroy(file->batch);
}

static struct sample_row nth_sample(uint64_t n)
{
    uint64_t seed = n;
    return (struct sample_row){.time_ns = UINT64_MAX / 2 + 1000 * n + testing_random(&seed, 5000),
                               .weight = n + 1,
                               .cpu = (uint32_t)testing_random(&seed, UINT32_MAX),
                               .flags = 7};
}

/* Each commit adds one note and `per_commit` samples. */
static const char *write_samples(size_t per_commit)
{
    struct file file = start_file();
    for (size_t n = 0; n < COMMIT_COUNT * per_commit; n++) {
        struct sample_row sample = nth_sample(n);
        store_batch_add(file.batch, TABLE_SAMPLES, &sample);
        if ((n + 1) % per_commit == 0) {
            store_batch_add(file.batch, TABLE_NOTES, &(struct note_row){"a note"});
            commit(&file);
        }
    }
    finish_file(&file);
    return file.path;
}

/* Checks every sample that can be read, and gives their number. */
static size_t check_samples(const struct store_reader *reader)
{
    CLEANUP(store_scratch_release) struct store_scratch scratch = {0};
    size_t block_count = 0, n = 0, read_count = 0;
    const struct store_block *blocks = store_reader_blocks(reader, TABLE_SAMPLES, &block_count);
    for (size_t i = 0; i < block_count; n += blocks[i++].row_count) {
        const void *read = NULL;
        CLEANUP(error_cleanup)
        struct error *error = store_reader_read_block(reader, &blocks[i], &scratch, &read);
        if (error)
            continue;
        const struct sample_row *rows = read;
        uint64_t total = 0;
        for (size_t row = 0; row < blocks[i].row_count; row++, read_count++) {
            struct sample_row expected = nth_sample(n + row);
            assert_int_equal(rows[row].time_ns, expected.time_ns);
            assert_int_equal(rows[row].cpu, expected.cpu);
            assert_int_equal(rows[row].flags, expected.flags);
            assert_in_range(expected.time_ns, blocks[i].first_ns, blocks[i].last_ns);
            total += expected.weight;
        }
        assert_int_equal(blocks[i].total_weight, total);
    }
    return read_count;
}

static void rewrite(const char *path, const char *bytes, size_t size_bytes)
{
    CLEANUP(os_output_cleanup) struct os_output *output = NULL;
    os_file_remove(path);
    assert_ok(os_output_create(path, &output));
    assert_ok(os_output_write(output, bytes, size_bytes));
}

static void events_come_back_across_blocks_and_commits(void **state)
{
    (void)state;
    CLEANUP(store_reader_cleanup) struct store_reader *reader = NULL;
    assert_ok(store_reader_open(write_samples(40000), &reader));
    assert_int_equal(check_samples(reader), COMMIT_COUNT * 40000);
    assert_ok(store_reader_verify(reader));
}

/* Two series of parents take turns, and each task starts where the one before ended. */
static void tasks_come_back_small_and_within_their_blocks_range(void **state)
{
    (void)state;
    enum {
        TASK_COUNT = 5000
    };
    static struct task_row tasks[TASK_COUNT];
    struct file file = start_file();
    uint64_t seed = 1, time_ns = UINT64_C(1) << 50;
    for (size_t i = 0; i < TASK_COUNT; time_ns += tasks[i++].duration_ns) {
        tasks[i] = (struct task_row){.start_ns = time_ns,
                                     .duration_ns = testing_random(&seed, 1 << 20),
                                     .parent = i % 2 ? 1 << 30 : (UINT64_C(1) << 40) + i};
        store_batch_add(file.batch, TABLE_TASKS, &tasks[i]);
    }
    finish_file(&file);

    CLEANUP(store_reader_cleanup) struct store_reader *reader = NULL;
    CLEANUP(store_scratch_release) struct store_scratch scratch = {0};
    assert_ok(store_reader_open(file.path, &reader));
    size_t block_count = 0;
    const struct store_block *block = store_reader_blocks(reader, TABLE_TASKS, &block_count);
    const void *rows = NULL;
    assert_ok(store_reader_read_block(reader, block, &scratch, &rows));
    assert_memory_equal(rows, tasks, sizeof tasks);
    assert_int_equal(block->last_ns, time_ns);
    assert_true(block->payload_bytes < 3.5 * TASK_COUNT); /* The durations alone need 2.5. */
}

enum {
    TURN_THREAD_COUNT = 16
};

/* Gives the rows of the only block, which live in `scratch`. */
static const struct task_row *write_and_read(const struct task_row *tasks, size_t count,
                                             struct store_scratch *scratch, size_t *size_bytes_out)
{
    struct file file = start_file();
    memcpy(store_batch_append(file.batch, TABLE_TASKS, count), tasks, count * sizeof *tasks);
    for (uint32_t id = 1; id <= TURN_THREAD_COUNT; id++)
        store_batch_add(file.batch, TABLE_THREADS, &(struct thread_row){.id = id});
    finish_file(&file);

    CLEANUP(store_reader_cleanup) struct store_reader *reader = NULL;
    assert_ok(store_reader_open(file.path, &reader));
    size_t block_count = 0;
    const struct store_block *block = store_reader_blocks(reader, TABLE_TASKS, &block_count);
    const void *rows = NULL;
    assert_ok(store_reader_read_block(reader, block, scratch, &rows));
    assert_int_equal(block->row_count, count);
    *size_bytes_out = block->payload_bytes;
    return rows;
}

static void threads_that_take_turns_keep_their_own_order_and_cost_no_room(void **state)
{
    (void)state;
    enum {
        EACH_COUNT = 500,
        TASK_COUNT = EACH_COUNT * TURN_THREAD_COUNT
    };
    static struct task_row tasks[TASK_COUNT];
    uint64_t seed = 1, ends_ns[TURN_THREAD_COUNT] = {0};
    for (size_t i = 0; i < TASK_COUNT; i++) {
        uint32_t turn = i % TURN_THREAD_COUNT;
        tasks[i] = (struct task_row){ends_ns[turn], testing_random(&seed, 1 << 14),
                                     .thread = turn + 1, .flags = task_depth_flags(1)};
        ends_ns[turn] += tasks[i].duration_ns;
    }
    CLEANUP(store_scratch_release) struct store_scratch scratch = {0};
    size_t size_bytes = 0;
    const struct task_row *rows = write_and_read(tasks, TASK_COUNT, &scratch, &size_bytes);
    for (size_t i = 0; i < TASK_COUNT; i++)
        assert_memory_equal(&rows[i], &tasks[i % EACH_COUNT * TURN_THREAD_COUNT + i / EACH_COUNT],
                            sizeof *rows);
    assert_true(size_bytes < 2.2 * TASK_COUNT); /* The durations alone need 1.75. */
}

/* An encoding is chosen from a few rows, and before the first that differs. */
static void a_row_unlike_all_others_comes_back_wherever_it_is(void **state)
{
    (void)state;
    enum {
        TASK_COUNT = 2000
    };
    static struct task_row tasks[TASK_COUNT];
    for (size_t odd = 0; odd < TASK_COUNT; odd += 199) {
        for (size_t i = 0; i < TASK_COUNT; i++)
            tasks[i] = (struct task_row){.id = i, .parent = (i % 3 << 30) + i, .nested_ns = 5};
        tasks[odd].id = tasks[odd].parent = tasks[odd].nested_ns = UINT64_C(1) << 63;
        CLEANUP(store_scratch_release) struct store_scratch scratch = {0};
        size_t size_bytes = 0;
        assert_memory_equal(write_and_read(tasks, TASK_COUNT, &scratch, &size_bytes), tasks,
                            sizeof tasks);
    }
}

static void a_later_row_replaces_an_earlier_one_with_its_key(void **state)
{
    (void)state;
    struct file file = start_file();
    store_batch_add(file.batch, TABLE_THREADS, &(struct thread_row){.id = 1, .name = "old"});
    store_batch_add(file.batch, TABLE_THREADS, &(struct thread_row){.id = 2});
    store_batch_set_property(file.batch, PROPERTY_HOST, "old");
    commit(&file);
    store_batch_add(file.batch, TABLE_THREADS, &(struct thread_row){.id = 1, .name = "new\xff"});
    store_batch_set_property(file.batch, PROPERTY_HOST, "new");
    finish_file(&file);

    CLEANUP(store_reader_cleanup) struct store_reader *reader = NULL;
    assert_ok(store_reader_open(file.path, &reader));
    const struct thread_row *threads = store_reader_rows(reader, TABLE_THREADS);
    assert_int_equal(store_reader_count(reader, TABLE_THREADS), 2);
    assert_string_equal(threads[1].name, "new\xff");
    assert_string_equal(threads[2].name, "");
    assert_string_equal(store_reader_property(reader, PROPERTY_HOST), "new");
}

static void references_to_absent_rows_and_cycles_are_refused(void **state)
{
    (void)state;
    const struct stack_row wrong[] = {{.address = 1}, {.parent = 1}};
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        struct file file = start_file();
        store_batch_add(file.batch, TABLE_STACKS, &wrong[i]);
        finish_file(&file);
        struct store_reader *reader = NULL;
        assert_fails(store_reader_open(file.path, &reader), "'stacks' is malformed");
    }
}

static void a_file_cut_anywhere_gives_its_whole_commits(void **state)
{
    (void)state;
    const char *path = write_samples(20);
    CLEANUP(text_release) struct text whole = {0};
    assert_ok(os_file_read(path, SIZE_MAX, &whole));
    size_t most_samples = 0;
    for (size_t length = FILE_HEADER_BYTES; length < whole.length; length++) {
        rewrite(path, whole.data, length);
        CLEANUP(store_reader_cleanup) struct store_reader *reader = NULL;
        assert_ok(store_reader_open(path, &reader));
        size_t sample_count = check_samples(reader);
        assert_int_equal(sample_count, 20 * store_reader_count(reader, TABLE_NOTES));
        assert_true(sample_count >= most_samples);
        most_samples = sample_count;
        assert_fails(store_reader_verify(reader), "incomplete");
    }
    assert_int_equal(most_samples, COMMIT_COUNT * 20);
}

static void a_flipped_bit_is_always_noticed_and_never_misread(void **state)
{
    (void)state;
    const char *path = write_samples(20);
    CLEANUP(text_release) struct text bytes = {0};
    assert_ok(os_file_read(path, SIZE_MAX, &bytes));
    for (size_t at = 0; at < bytes.length; at++) {
        bytes.data[at] ^= 1 << at % 7;
        rewrite(path, bytes.data, bytes.length);
        bytes.data[at] ^= 1 << at % 7;
        CLEANUP(store_reader_cleanup) struct store_reader *reader = NULL;
        CLEANUP(error_cleanup) struct error *error = store_reader_open(path, &reader);
        assert_int_equal(error != NULL, at < FILE_HEADER_BYTES);
        if (!error) {
            check_samples(reader);
            assert_fails(store_reader_verify(reader), "again");
        }
    }
}

static void a_result_grows_in_one_step_or_not_at_all(void **state)
{
    (void)state;
    const char *path = write_samples(20);
    for (uint32_t is_finished = 0; is_finished <= 1; is_finished++) {
        CLEANUP(store_reader_cleanup) struct store_reader *before = NULL, *after = NULL;
        assert_ok(store_reader_open(path, &before));
        struct file file = {.batch = store_batch_create()};
        assert_ok(os_output_create_draft(path, &file.output));
        assert_ok(store_writer_extend(file.output, before, &file.writer));
        store_batch_add(file.batch, TABLE_NOTES, &(struct note_row){"more"});
        commit(&file);
        if (is_finished) {
            finish_file(&file);
        } else {
            store_writer_destroy(file.writer);
            os_output_close(file.output);
            store_batch_destroy(file.batch);
        }
        assert_ok(store_reader_open(path, &after));
        assert_ok(store_reader_verify(after));
        assert_int_equal(store_reader_count(after, TABLE_NOTES), COMMIT_COUNT + is_finished);
        assert_int_equal(check_samples(after), COMMIT_COUNT * 20);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(events_come_back_across_blocks_and_commits),
        cmocka_unit_test(tasks_come_back_small_and_within_their_blocks_range),
        cmocka_unit_test(threads_that_take_turns_keep_their_own_order_and_cost_no_room),
        cmocka_unit_test(a_row_unlike_all_others_comes_back_wherever_it_is),
        cmocka_unit_test(a_later_row_replaces_an_earlier_one_with_its_key),
        cmocka_unit_test(references_to_absent_rows_and_cycles_are_refused),
        cmocka_unit_test(a_file_cut_anywhere_gives_its_whole_commits),
        cmocka_unit_test(a_flipped_bit_is_always_noticed_and_never_misread),
        cmocka_unit_test(a_result_grows_in_one_step_or_not_at_all),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
