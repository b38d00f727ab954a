#include "symbols/demangle.h"

#include <string.h>

#include "base/text.h"
#include "testing.h"

static void assert_demangles(const char *symbol, const char *name, const char *parameters)
{
    CLEANUP(arena_release) struct arena arena = {0};
    struct function_name found = demangle(symbol, &arena);
    assert_string_equal(found.name, name);
    assert_string_equal(found.parameters, parameters);
}

static void cpp_names_are_split_from_their_parameters(void **state)
{
    (void)state;
    assert_demangles("_ZNK2ns4Grid2atEii", "ns::Grid::at", "(int, int) const");
    assert_demangles("_Z3sumIdET_PKS0_", "sum<double>", "(double const*)");
    assert_demangles("_ZN3FooclEPFviE", "Foo::operator()", "(void (*)(int))");
    assert_demangles("_ZNO3Foo4takeEv", "Foo::take", "() &&");
    assert_demangles("_ZZ4mainENKUliE_clEi", "main::{lambda(int)#1}::operator()", "(int) const");
    assert_demangles("_ZN12_GLOBAL__N_14stepEv", "(anonymous namespace)::step", "()");
    assert_demangles("_Z4nameB5cxx11v", "name", "()");
    assert_demangles("_ZZ3runiE5cache", "run(int)::cache", "");
}

static void clones_take_their_functions_name(void **state)
{
    (void)state;
    assert_demangles("work.cold", "work", "");
    assert_demangles("work.constprop.0.isra.0.cold", "work", "");
    assert_demangles("work.part.12.lto_priv.0", "work", "");
    assert_demangles("work.llvm.1234567890", "work", "");
    assert_demangles("work.0", "work", "");
    assert_demangles("memcpy@@GLIBC_2.14", "memcpy", "");
    assert_demangles("_Z4worki.isra.0", "work", "(int)");
}

static void other_dotted_names_stay_apart(void **state)
{
    (void)state;
    assert_demangles("main._omp_fn.1", "main._omp_fn.1", "");
    assert_demangles("_Z4worki._omp_fn.0.cold", "work._omp_fn.0", "(int)");
    assert_demangles("strings.part", "strings.part", "");
    assert_demangles(".plt", ".plt", "");
}

static void rust_and_fortran_names_read_as_in_the_source(void **state)
{
    (void)state;
    assert_demangles("_ZN4demo4host17h0123456789abcdefE.llvm.77", "demo::host", "");
    assert_demangles("_ZN4core3ptr30drop_in_place$LT$demo..Big$GT$17h0123456789abcdefE",
                     "core::ptr::drop_in_place<demo::Big>", "");
    assert_demangles("_RNvCs1234_4demo4host", "demo::host", "");
    assert_demangles("__physics_MOD_advance", "physics::advance", "");
}

static void a_symbol_that_makes_no_sense_stays_as_it_is(void **state)
{
    (void)state;
    assert_demangles("_Z", "_Z", "");
    assert_demangles("_ZN99short", "_ZN99short", "");
    assert_demangles("", "", "");
}

static void deep_or_long_symbols_give_short_names(void **state)
{
    (void)state;
    for (size_t depth = 1000; depth <= 1000000; depth *= 2) {
        CLEANUP(arena_release) struct arena arena = {0};
        CLEANUP(text_release) struct text symbol = {0};
        text_append_string(&symbol, "_Z1fI");
        for (size_t i = 0; i < depth; i++)
            text_append_char(&symbol, 'P');
        text_append_string(&symbol, "iEvv");
        assert_in_range(strlen(demangle(symbol.data, &arena).name), 1, DEMANGLE_NAME_LIMIT_BYTES);
    }
}

static void microsofts_symbols_read_like_the_others(void **state)
{
    (void)state;
    assert_demangles("?at@Grid@ns@@QEBAHHH@Z", "ns::Grid::at", "(int, int) const");
    assert_demangles("??$sum@N@@YANPEBN@Z", "sum<double>", "(double const*)");
    assert_demangles("?step@?A0x1b2c3d4e@@YAXXZ", "(anonymous namespace)::step", "()");
    assert_demangles("??__Etable@ns@@YAXXZ", "`dynamic initializer for 'ns::table''", "()");
    assert_demangles("??_GShape@@UEAAPEAXI@Z", "Shape::`scalar deleting destructor'",
                     "(unsigned int)");
    assert_demangles("?cut@short@@YAXPE", "short::cut", "");
    assert_demangles("?unended", "?unended", "");
    assert_demangles("_draw@8", "draw", "");
    assert_demangles("@draw@8", "draw", "");
    assert_demangles("_ZwClose@4", "ZwClose", "");
    assert_demangles("_exit@GLIBC_2.2.5", "_exit", "");
}

static void deep_or_repeating_symbols_of_microsoft_give_short_names(void **state)
{
    (void)state;
    /* The first only nests. In the second, each level names the one inside it three times. */
    static const char *const ends[] = {"@@", "V1@V1@@@"};
    for (size_t end = 0; end < COUNT_OF(ends); end++) {
        for (size_t depth = 1; depth < 1000; depth *= 3) {
            CLEANUP(arena_release) struct arena arena = {0};
            CLEANUP(text_release) struct text symbol = {0};
            text_append_string(&symbol, "??$f@");
            for (size_t i = 0; i < depth; i++)
                text_append_string(&symbol, "V?$a@");
            text_append_string(&symbol, "Vb@@");
            for (size_t i = 0; i < depth; i++)
                text_append_string(&symbol, ends[end]);
            text_append_string(&symbol, "@@YAXXZ");
            const char *name = demangle(symbol.data, &arena).name;
            assert_in_range(strlen(name), 1, DEMANGLE_NAME_LIMIT_BYTES);
            assert_true(depth > 3 || text_starts_with(name, "f<a<"));
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cpp_names_are_split_from_their_parameters),
        cmocka_unit_test(clones_take_their_functions_name),
        cmocka_unit_test(other_dotted_names_stay_apart),
        cmocka_unit_test(rust_and_fortran_names_read_as_in_the_source),
        cmocka_unit_test(a_symbol_that_makes_no_sense_stays_as_it_is),
        cmocka_unit_test(deep_or_long_symbols_give_short_names),
        cmocka_unit_test(microsofts_symbols_read_like_the_others),
        cmocka_unit_test(deep_or_repeating_symbols_of_microsoft_give_short_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
