/* The index of JIT code, and the readers of jitdump files and perf maps. */
#include <string.h>

#include "symbols/jitdump.h"
#include "symbols/perf_map.h"
#include "testing.h"

#define BYTES(literal) ((struct bytes){(const uint8_t *)(literal), sizeof(literal) - 1})
#define INDEX(name)                        \
    struct jit_totals name##_totals = {0}; \
    CLEANUP(jit_index_release) struct jit_index name = {.totals = &name##_totals}

static const struct jitdump_times times = {.now_ns = 1000000};

static const char *name_at(const struct jit_index *index, uint64_t vaddr, uint64_t time_ns)
{
    const struct jit_code *code = jit_index_find(index, vaddr, time_ns).code;
    return code && code->name ? code->name : "";
}

static void the_index_agrees_with_a_search_through_all_announcements(void **state)
{
    (void)state;
    enum {
        COUNT = 600,
        SPAN = 1 << 16
    };
    INDEX(index);
    const struct jit_code *all[COUNT];
    uint64_t seed = 1;
    for (size_t i = 0; i < COUNT; i++) {
        struct jit_code code = {.name = "f", .time_ns = testing_random(&seed, 100)};
        code.start_vaddr = 64 * testing_random(&seed, SPAN / 64);
        code.size_bytes = UINT64_C(1) << testing_random(&seed, 15);
        all[i] = jit_index_add(&index, &code);
    }
    for (size_t round = 0; round < 5000; round++) {
        uint64_t vaddr = testing_random(&seed, SPAN);
        uint64_t time_ns = testing_random(&seed, 100);
        const struct jit_code *latest = NULL;
        for (size_t i = 0; i < COUNT; i++) {
            if (vaddr - all[i]->start_vaddr < all[i]->size_bytes && all[i]->time_ns <= time_ns &&
                (!latest || all[i]->time_ns >= latest->time_ns))
                latest = all[i];
        }
        assert_ptr_equal(jit_index_find(&index, vaddr, time_ns).code, latest);
    }
}

static void an_unload_spares_the_code_that_has_taken_its_place(void **state)
{
    (void)state;
    INDEX(index);
    struct jit_code code = {.name = "old", .time_ns = 1, .start_vaddr = 100, .size_bytes = 10};
    const struct jit_code *old = jit_index_add(&index, &code);
    code.name = "new";
    code.time_ns = 2;
    const struct jit_code *new = jit_index_add(&index, &code);
    jit_index_remove(&index, old, 3);
    jit_index_remove(&index, new, 5);
    assert_string_equal(name_at(&index, 105, 4), "new");
    assert_string_equal(name_at(&index, 105, 5), "");
}

static void announcements_stop_at_the_memory_limit(void **state)
{
    (void)state;
    INDEX(index);
    index_totals.used_bytes = JIT_MEMORY_LIMIT_BYTES - 10000;
    for (uint64_t i = 1; i <= 1000; i++)
        jit_index_add(&index, &(struct jit_code){.name = "f", .start_vaddr = i, .size_bytes = 1});
    assert_in_range(index.used_bytes, 10000, 11000);
    assert_int_equal(index_totals.code_count + index_totals.refused_count, 1000);
}

static void a_perf_map_may_have_prefixes_crlf_and_a_last_line_without_its_end(void **state)
{
    (void)state;
    INDEX(index);
    uint64_t malformed_count = 0;
    struct bytes text = BYTES("0x100 0x10 with spaces (int)\r\n\nnonsense\n-5 1 x\n200\t10  two\n"
                              "ffffffffffffffff 10 wraps\n300 10 thr");
    size_t used_bytes = perf_map_parse(text, false, 0, &index, &malformed_count);
    assert_string_equal(name_at(&index, 0x10f, 0), "with spaces (int)");
    assert_string_equal(name_at(&index, 0x110, 0), "");
    assert_string_equal(name_at(&index, 0x200, 0), "two");
    assert_string_equal(name_at(&index, 5, 0), "");
    assert_int_equal(text.size_bytes - used_bytes, strlen("300 10 thr"));
    assert_int_equal(malformed_count, 2);

    perf_map_parse(BYTES("300 10 three"), true, 0, &index, &malformed_count);
    perf_map_parse(BYTES("400 1"), true, 0, &index, &malformed_count);
    assert_string_equal(name_at(&index, 0x300, 0), "three");
    assert_string_equal(name_at(&index, 0x400, 0), "");
    assert_int_equal(malformed_count, 2);
}

static void undated_names_clash_only_where_they_overlap_and_differ(void **state)
{
    (void)state;
    INDEX(index);
    uint64_t unused = 0;
    perf_map_parse(BYTES("100 20 a\n100 20 a\n"), false, 10, &index, &unused);
    perf_map_parse(BYTES("110 20 b\n"), false, 20, &index, &unused);
    assert_null(jit_index_find(&index, 0x10f, 25).rival);
    assert_null(jit_index_find(&index, 0x120, 5).rival);
    assert_true(jit_index_find(&index, 0x110, 5).is_tie);
    assert_false(jit_index_find(&index, 0x110, 15).is_tie);
    assert_string_equal(name_at(&index, 0x110, 15), "a");
    assert_string_equal(name_at(&index, 0x110, 25), "b");
    assert_string_equal(jit_index_find(&index, 0x110, 25).rival->name, "a");
}

static void put(struct text *file, uint64_t value, size_t width_bytes)
{
    text_append(file, &value, width_bytes);
}

static void put_record(struct text *file, uint32_t kind, struct text *body)
{
    put(file, kind, 4);
    put(file, 16 + body->length, 4);
    put(file, 1, 8);
    text_append(file, body->data, body->length);
    text_set_length(body, 0);
}

/* 256 bytes at 0x1000, with line 1 at their start and line 2 from their middle. */
static struct text make_dump(const char *name, struct bytes script, uint64_t shift_bytes)
{
    struct text file = {0};
    CLEANUP(text_release) struct text body = {0};
    const uint32_t header[10] = {0x4a695444, 1, 40, 62};
    text_append(&file, header, sizeof header);
    put(&body, 0x1000, 8);
    put(&body, 2, 8);
    for (uint64_t i = 0; i < 2; i++) {
        put(&body, 0x1000 + 128 * i + shift_bytes, 8);
        put(&body, i + 1, 8);
        text_append(&body, script.data, script.size_bytes + 1);
    }
    put_record(&file, 2, &body);
    put_record(&file, 99, &body);
    const uint64_t load[] = {0, 0x1000, 0x1000, 256, 1};
    text_append(&body, load, sizeof load);
    text_append(&body, name, strlen(name) + 1);
    text_append(&body, (char[256]){0}, 256);
    put_record(&file, 0, &body);
    return file;
}

/* As a file that grows by `step_bytes` at a time is read. */
static struct error *read_dump(const struct text *file, size_t step_bytes, struct jit_index *index)
{
    CLEANUP(jitdump_release) struct jitdump dump = {0};
    uint64_t position = 0, used_bytes = 0;
    for (size_t size_bytes = 0; size_bytes < file->length;) {
        size_bytes = MIN(size_bytes + step_bytes, file->length);
        do {
            struct bytes rest = {(const uint8_t *)file->data + position, size_bytes - position};
            TRY(jitdump_parse(&dump, rest, size_bytes == file->length, &times, index, &used_bytes));
            position += used_bytes;
        } while (used_bytes && position < size_bytes);
        size_bytes = MAX(size_bytes, position);
    }
    return NULL;
}

static void assert_lines(const char *name, struct bytes script, uint64_t shift_bytes)
{
    INDEX(index);
    CLEANUP(text_release) struct text file = make_dump(name, script, shift_bytes);
    assert_ok(read_dump(&file, 1, &index));
    const struct jit_code *code = jit_index_find(&index, 0x1000, 1).code;
    assert_string_equal(code->name, name);
    assert_non_null(code->bytes);
    assert_int_equal(jit_code_line(code, 0x1000 + 127).line, 1);
    assert_int_equal(jit_code_line(code, 0x1000 + 128).line, 2);
    assert_string_equal(jit_code_line(code, 0x1000 + 128).file, "/a b.js");
}

static void jitdump_lines_are_read_as_each_compiler_writes_them(void **state)
{
    (void)state;
    assert_lines("by the specification", BYTES("/a b.js"), 0);
    assert_lines("shifted for perf", BYTES("/a b.js"), 64);
    assert_lines("JS:*stray bytes /a b.js:3:4", BYTES("\x01z\0\0\0\0q"), 64);
}

static void a_jitdump_that_is_cut_inside_code_keeps_its_name(void **state)
{
    (void)state;
    INDEX(index);
    CLEANUP(text_release) struct text file = make_dump("f", BYTES("f.js"), 0);
    text_set_length(&file, file.length - 100);
    assert_ok(read_dump(&file, 7, &index));
    assert_string_equal(name_at(&index, 0x1000, 1), "f");
    assert_null(jit_index_find(&index, 0x1000, 1).code->bytes);
}

static void a_damaged_jitdump_is_refused_or_takes_little_memory(void **state)
{
    (void)state;
    uint64_t seed = 1;
    size_t refused_count = 0;
    for (size_t round = 0; round < 3000; round++) {
        INDEX(index);
        CLEANUP(text_release) struct text file = make_dump("f /f.js:1:1", BYTES("/f.js"), 0);
        for (size_t i = 0; i < 3; i++) {
            size_t position = testing_random(&seed, 200);
            file.data[position] = (char)(testing_random(&seed, 2) ? testing_random(&seed, 256) : 0);
        }
        CLEANUP(error_cleanup) struct error *error = read_dump(&file, 50, &index);
        refused_count += error != NULL;
        assert_in_range(index.used_bytes + index.code_bytes, 0, 4096);
    }
    assert_in_range(refused_count, 1, 1500);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_index_agrees_with_a_search_through_all_announcements),
        cmocka_unit_test(an_unload_spares_the_code_that_has_taken_its_place),
        cmocka_unit_test(announcements_stop_at_the_memory_limit),
        cmocka_unit_test(a_perf_map_may_have_prefixes_crlf_and_a_last_line_without_its_end),
        cmocka_unit_test(undated_names_clash_only_where_they_overlap_and_differ),
        cmocka_unit_test(jitdump_lines_are_read_as_each_compiler_writes_them),
        cmocka_unit_test(a_jitdump_that_is_cut_inside_code_keeps_its_name),
        cmocka_unit_test(a_damaged_jitdump_is_refused_or_takes_little_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
