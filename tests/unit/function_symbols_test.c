#include "symbols/function_symbols.h"

#include "symbols/kernel_symbols.h"
#include "testing.h"

static struct function_symbols *symbols_of(const struct symbol *list, size_t count)
{
    struct symbol_table table = {0};
    for (size_t i = 0; i < count; i++)
        VEC_PUSH(&table.symbols, list[i]);
    return function_symbols_create(&table, NULL, NULL);
}

static const char *name_at(struct function_symbols *symbols, uint64_t vaddr)
{
    const struct named_code *code = function_symbols_at(symbols, vaddr);
    return code ? code->function.name : "none";
}

static void a_function_goes_by_its_public_name_in_all_its_parts(void **state)
{
    (void)state;
    const struct symbol list[] = {
        {100, 200, "__GI___libc_free", SYMBOL_LOCAL, 0}, {100, 200, "__libc_free", 0, 0},
        {100, 200, "cfree@GLIBC_2.2.5", 0, 0},           {100, 200, "free", 0, 0},
        {10, 20, "__libc_free.cold", SYMBOL_LOCAL, 0},
    };
    struct function_symbols *symbols = symbols_of(list, COUNT_OF(list));
    const struct named_code *hot = function_symbols_at(symbols, 150);
    assert_string_equal(hot->function.name, "free");
    assert_false(hot->function.is_folded);
    assert_string_equal(name_at(symbols, 10), "free");
    assert_int_equal(function_symbols_cold_part(symbols, hot)->start_vaddr, 10);
    assert_string_equal(function_symbols_name(symbols, "__GI___libc_free").name, "free");
    function_symbols_destroy(symbols);
}

static void only_different_functions_count_as_folded(void **state)
{
    (void)state;
    const struct symbol list[] = {
        {10, 20, "_ZN1AC2Ev", 0, 0}, {10, 20, "_ZN1AC1Ev", 0, 0}, {30, 40, "b", 0, 0},
        {30, 40, "a", 0, 0},         {30, 40, "c", 0, 0},
    };
    struct function_symbols *symbols = symbols_of(list, COUNT_OF(list));
    assert_false(function_symbols_at(symbols, 10)->function.is_folded);
    struct function_name folded = function_symbols_at(symbols, 30)->function;
    assert_true(folded.is_folded);
    assert_string_equal(folded.name, "a");
    assert_string_equal(folded.aliases, "b\nc");
    assert_string_equal(function_symbols_name(symbols, "c").name, "c");
    function_symbols_destroy(symbols);
}

static void a_symbol_covers_its_own_code_only(void **state)
{
    (void)state;
    const struct symbol list[] = {
        {100, 200, "outer", 0, 0},
        {120, 130, "inner", 0, 0},
        {150, 999, "label", SYMBOL_UNSIZED, 0},
        {300, 999, "assembly", SYMBOL_UNSIZED, 0},
        {400, 410, "last", 0, 0},
    };
    struct function_symbols *symbols = symbols_of(list, COUNT_OF(list));
    assert_string_equal(name_at(symbols, 99), "none");
    assert_string_equal(name_at(symbols, 125), "inner");
    assert_string_equal(name_at(symbols, 160), "outer");
    assert_string_equal(name_at(symbols, 200), "none");
    assert_string_equal(name_at(symbols, 399), "assembly");
    assert_string_equal(name_at(symbols, 410), "none");
    function_symbols_destroy(symbols);
}

static const char *file_with(const char *contents)
{
    const char *path = testing_temporary_path();
    FILE *file = fopen(path, "w");
    fputs(contents, file);
    fclose(file);
    return path;
}

static void kernel_symbols_end_at_the_next(void **state)
{
    (void)state;
    CLEANUP(text_release) struct text storage = {0};
    struct symbol_table table = {0};
    const char *path = file_with("ffffffff81000000 T schedule\nffffffffc0000000 t submit\t[nvme]\n"
                                 "ffffffff81000100 t idle.isra.0\nffffffff82000000 D jiffies\n");
    assert_ok(kernel_symbols_read(path, &storage, &table));
    struct function_symbols *symbols = function_symbols_create(&table, NULL, NULL);
    assert_string_equal(name_at(symbols, 0xffffffff810000ff), "schedule");
    assert_string_equal(name_at(symbols, 0xffffffff81000100), "idle");
    assert_string_equal(name_at(symbols, 0xffffffff82000000), "none");
    assert_string_equal(name_at(symbols, 0xffffffffc0000010), "submit");
    function_symbols_destroy(symbols);
}

static void hidden_kernel_addresses_give_the_reason(void **state)
{
    (void)state;
    CLEANUP(text_release) struct text storage = {0};
    CLEANUP(symbol_table_release) struct symbol_table table = {0};
    const char *path = file_with("0000000000000000 T schedule\n0000000000000000 t idle\n");
    assert_fails(kernel_symbols_read(path, &storage, &table), "kptr_restrict");
    assert_int_equal(table.symbols.count, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_function_goes_by_its_public_name_in_all_its_parts),
        cmocka_unit_test(only_different_functions_count_as_folded),
        cmocka_unit_test(a_symbol_covers_its_own_code_only),
        cmocka_unit_test(kernel_symbols_end_at_the_next),
        cmocka_unit_test(hidden_kernel_addresses_give_the_reason),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
