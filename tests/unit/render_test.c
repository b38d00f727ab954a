/* Text, CSV and JSON: names stay harmless, numbers stay exact, and text fits any width. */
#include <stdlib.h>

#include "base/memory.h"
#include "render/display.h"
#include "render/render.h"
#include "result_fixture.h"
#include "testing.h"

#define OUTPUT(name, call)                                \
    CLEANUP(memory_cleanup) char *(name) = NULL;          \
    {                                                     \
        size_t size_bytes = 0;                            \
        FILE *out = open_memstream(&(name), &size_bytes); \
        call;                                             \
        fclose(out);                                      \
    }

static void assert_holds(const char *text, const char *part)
{
    if (!strstr(text, part))
        fail_msg("'%s' is not in:\n%s", part, text);
}

static struct report *report_of(const struct cell *cells, size_t count)
{
    struct report *report = report_create();
    report_add_columns(report,
                       (struct column[]){{.id = "v", .title = "V"},
                                         {.id = "hint", .title = "", .flags = COLUMN_TEXT_ONLY},
                                         {0}});
    for (size_t i = 0; i < count; i++)
        report_add_row(report)->cells[0] = cells[i];
    return report;
}

static void csv_quotes_fields_and_runs_no_formula(void **state)
{
    (void)state;
    const struct cell cells[] = {
        cell_text("f<a, \"b\">"), cell_text("=1+1"),
        cell_text("\t@SUM(A1)"),  cell_text("-2+3"),
        cell_text("-5"),          cell_text("a\nb\033\xff"),
        cell_duration(-1500),     cell_duration(2 * NS_PER_S),
    };
    CLEANUP(report_cleanup) struct report *report = report_of(cells, COUNT_OF(cells));
    OUTPUT(csv, render_csv(report, out));
    assert_string_equal(csv,
                        "v\r\n\"f<a, \"\"b\"\">\"\r\n'=1+1\r\n\"'\t@SUM(A1)\"\r\n'-2+3\r\n-5\r\n"
                        "\"a\nb\\x1b\\xff\"\r\n-0.000001500\r\n2.000000\r\n");
}

static void json_is_valid_whatever_the_names(void **state)
{
    (void)state;
    const struct cell cells[] = {
        cell_text("\"\\\n\x7f"), cell_text("é\xc3(\xed\xa0\x80\xc0\x80"),
        cell_real(0.1),          cell_real(__builtin_inf()),
        cell_integer(INT64_MIN), {0},
    };
    CLEANUP(report_cleanup) struct report *report = report_of(cells, COUNT_OF(cells));
    report_warn(report, "a \"b\"");
    OUTPUT(json, render_json(report, out));
    assert_string_equal(json, "{\"columns\": [\"v\"],\n \"rows\": [\n"
                              "  {\"v\": \"\\\"\\\\\\u000a\\u007f\"},\n"
                              "  {\"v\": \"é\\\\xc3(\\\\xed\\\\xa0\\\\x80\\\\xc0\\\\x80\"},\n"
                              "  {\"v\": 0.1},\n  {\"v\": null},\n"
                              "  {\"v\": -9223372036854775808},\n  {\"v\": null}],\n"
                              " \"warnings\": [\n  \"a \\\"b\\\"\"]}\n");
}

static void long_names_lose_what_matters_least(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        enum column_style style;
        size_t width;
        const char *shown;
    } cases[] = {
        {"map<key<int>, value<char>>::find", STYLE_FUNCTION, 30, "map<key<…>, value<…>>::find"},
        {"map<key<int>, value<char>>::find", STYLE_FUNCTION, 20, "map<…>::find"},
        {"stream<long, int>::operator<< <int>", STYLE_FUNCTION, 26, "stream<…>::operator<< <…>"},
        {"outer::inner::table::find", STYLE_FUNCTION, 16, "…::table::find"},
        {"compress_block_fast", STYLE_FUNCTION, 13, "compre…k_fast"},
        {"void cv::blur(Array, int (*)(int)) const", STYLE_FUNCTION, 20, "void cv::blur(…)"},
        {"pair<int, T> f::operator()(T) [with T = g(int)]", STYLE_FUNCTION, 18, "f::operator()(…)"},
        {"outer::inner::table::operator()", STYLE_FUNCTION, 20, "…::table::operator()"},
        {"m::main::{{closure}}::{{closure}}", STYLE_FUNCTION, 20, "m::main::{…}::{…}"},
        {"py::<module>:/usr/lib/python/enum.py", STYLE_FUNCTION, 24, "py::<module>:…/enum.py"},
        {"JS:o*build /srv/app/page.js:2:15", STYLE_FUNCTION, 28, "JS:o*build …/page.js:2:15"},
        {"/home/me/src/main.c", STYLE_PATH, 12, "…/src/main.c"},
        {"/home/me/src/main.c", STYLE_PATH, 11, "…/main.c"},
        {"/home/me/src/main.c", STYLE_PATH, 7, "main.c"},
        {"日本語の名前", STYLE_TEXT, 6, "日本…"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        CLEANUP(text_release) struct text shown = {0};
        display_append_shortened(&shown, cases[i].text, cases[i].style, cases[i].width,
                                 &(struct os_terminal){.has_unicode = true});
        assert_string_equal(shown.data, cases[i].shown);
    }
}

static struct profile *awkward_profile(void)
{
    struct result_fixture *fixture = result_fixture_create();
    CLEANUP(text_release) struct text stack = {0};
    text_append_string(&stack, "main@/a/long/path/to/the/sources/of/this/program/main.cpp:1");
    for (int i = 0; i < 40; i++) {
        text_printf(&stack, ";libsomething-long.so.1!space::type<pair<名前, %d>>::call|inner_%d", i,
                    i);
        result_fixture_add(fixture, stack.data, 100 * NS_PER_MS);
        size_t length = stack.length;
        text_append_string(&stack, ";bad\033[31m\xff\n\xe2\x80\x8fname");
        result_fixture_add(fixture, stack.data, 100 * NS_PER_MS);
        text_set_length(&stack, length);
    }
    return result_fixture_open(fixture);
}

static void text_fits_every_width_and_holds_no_escapes(void **state)
{
    (void)state;
    CLEANUP(profile_cleanup) struct profile *profile = awkward_profile();
    static const char *const names[] = {"text:summary", "text:hotspots", "text:top-down",
                                        "text:bottom-up", "text:callers"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        CLEANUP(report_cleanup) struct report *report = ASK(profile, names[i], "function", "main");
        for (unsigned columns = 1; columns < 150; columns += 7) {
            const struct os_terminal terminal = {.columns = columns, .has_unicode = columns % 2};
            OUTPUT(text, render_text(report, &terminal, out));
            assert_null(strpbrk(text, "\033\xff"));
            assert_null(strstr(text, "\xe2\x80\x8f"));
            for (char *rest = text; rest;) /* Labels need a few columns, however narrow it is. */
                assert_in_range(display_width(strsep(&rest, "\n")), 0, MAX(columns, 28));
        }
    }
}

static void text_draws_the_tree_and_marks_inlines(void **state)
{
    (void)state;
    struct result_fixture *fixture = result_fixture_create();
    result_fixture_add(fixture, "main;a|b", 3 * NS_PER_S);
    result_fixture_add(fixture, "main;c", NS_PER_S);
    CLEANUP(profile_cleanup) struct profile *profile = result_fixture_open(fixture);
    CLEANUP(report_cleanup)
    struct report *report = ASK(profile, "text:top-down", "group-by", "function");
    OUTPUT(text, render_text(report, &(struct os_terminal){0}, out));
    assert_holds(text, " Total      %               Self     %  Function\n"
                       "4.000s 100.0% ##########                main\n"
                       "3.000s  75.0% ########                  |-a\n"
                       "3.000s  75.0% ########    3.000s 75.0%  | `-b [inlined]\n"
                       "1.000s  25.0% ###         1.000s 25.0%  `-c\n");
    OUTPUT(coloured, render_text(report, &(struct os_terminal){.has_colour = true}, out));
    assert_holds(coloured, "\033[31m###\033[0m");
}

static void text_folds_a_long_recursion(void **state)
{
    (void)state;
    CLEANUP(text_release) struct text stack = {0};
    for (int i = 0; i < 1500; i++)
        text_append_string(&stack, "even;odd;");
    text_append_string(&stack, "leaf");
    struct result_fixture *fixture = result_fixture_create();
    result_fixture_add(fixture, stack.data, NS_PER_S);
    CLEANUP(profile_cleanup) struct profile *profile = result_fixture_open(fixture);
    CLEANUP(report_cleanup) struct report *report = ASK(profile, "text:top-down");
    OUTPUT(text, render_text(report, &(struct os_terminal){.columns = 80}, out));
    assert_holds(text, "[2996 more frames of this recursion]"); /* The first and last turns show. */
    assert_holds(text, "leaf");
    assert_true(strlen(text) < 1000);
}

static size_t count_in(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

static void bottom_up_text_shows_a_chain_of_callers_once(void **state)
{
    (void)state;
    struct result_fixture *fixture = result_fixture_create();
    result_fixture_add(fixture, "start;c1;c2;c3;c4;shared;near;first", 3 * NS_PER_S);
    result_fixture_add(fixture, "start;c1;c2;c3;c4;shared;near;second", 2 * NS_PER_S);
    result_fixture_add(fixture, "start;c1;c2;other;c4;shared;near;third", NS_PER_S);
    CLEANUP(profile_cleanup) struct profile *profile = result_fixture_open(fixture);
    CLEANUP(report_cleanup) struct report *report = ASK(profile, "text:bottom-up");
    OUTPUT(text, render_text(report, &(struct os_terminal){0}, out));
    assert_int_equal(count_in(text, "[4 callers, as above]"), 1);
    assert_int_equal(count_in(text, "c2"), 2); /* The third function's chain differs. */
    assert_int_equal(count_in(text, "shared"), 3);
    assert_int_equal(count_in(text, "start"), 3);
    CLEANUP(report_cleanup) struct report *all = ASK(profile, "text:bottom-up", "limit", "all");
    OUTPUT(whole, render_text(all, &(struct os_terminal){0}, out));
    assert_int_equal(count_in(whole, "c2"), 3);
}

static void bottom_up_text_shows_a_caller_that_has_differed(void **state)
{
    (void)state;
    struct result_fixture *fixture = result_fixture_create();
    result_fixture_add(fixture, "main;a1;a2;a3;a4;load;pool;run;call;one", 3 * NS_PER_S);
    result_fixture_add(fixture, "main;b1;b2;b3;b4;save;pool;run;call;two", 2 * NS_PER_S);
    result_fixture_add(fixture, "main;a1;a2;a3;a4;load;pool;run;call;three", NS_PER_S);
    CLEANUP(profile_cleanup) struct profile *profile = result_fixture_open(fixture);
    CLEANUP(report_cleanup) struct report *report = ASK(profile, "text:bottom-up");
    OUTPUT(text, render_text(report, &(struct os_terminal){0}, out));
    assert_int_equal(count_in(text, "load"), 2);
    assert_int_equal(count_in(text, "[4 callers, as above]"), 1);
}

static void a_terminal_opens_a_long_table_at_its_focus(void **state)
{
    (void)state;
    struct cell cells[200];
    for (size_t i = 0; i < COUNT_OF(cells); i++)
        cells[i] = cell_integer(1000 + i);
    CLEANUP(report_cleanup) struct report *report = report_of(cells, COUNT_OF(cells));
    report->rows.items[150].flags = ROW_FOCUS;
    OUTPUT(window,
           render_text(report, &(struct os_terminal){.is_terminal = true, .rows = 30}, out));
    assert_holds(window, "1150");
    assert_holds(window, "--limit all");
    assert_null(strstr(window, "1100"));
    OUTPUT(piped, render_text(report, &(struct os_terminal){.rows = 30}, out));
    assert_holds(piped, "1100");
}

static void the_inline_mark_stands_beside_the_function(void **state)
{
    (void)state;
    struct result_fixture *fixture = result_fixture_create();
    result_fixture_add(fixture, "host@a.c:1|inner@a.c:2", 1);
    CLEANUP(profile_cleanup) struct profile *profile = result_fixture_open(fixture);
    CLEANUP(report_cleanup)
    struct report *report = ASK(profile, "text:hotspots", "group-by", "task,function");
    OUTPUT(text, render_text(report, &(struct os_terminal){0}, out));
    assert_holds(text, "inner [inlined]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(csv_quotes_fields_and_runs_no_formula),
        cmocka_unit_test(json_is_valid_whatever_the_names),
        cmocka_unit_test(long_names_lose_what_matters_least),
        cmocka_unit_test(text_fits_every_width_and_holds_no_escapes),
        cmocka_unit_test(text_draws_the_tree_and_marks_inlines),
        cmocka_unit_test(text_folds_a_long_recursion),
        cmocka_unit_test(bottom_up_text_shows_a_chain_of_callers_once),
        cmocka_unit_test(bottom_up_text_shows_a_caller_that_has_differed),
        cmocka_unit_test(a_terminal_opens_a_long_table_at_its_focus),
        cmocka_unit_test(the_inline_mark_stands_beside_the_function),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
