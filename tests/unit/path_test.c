#include "base/path.h"

#include "testing.h"

static void assert_normalises(const char *path, const char *expected)
{
    CLEANUP(text_release) struct text text = {0};
    text_append_string(&text, path);
    path_normalise(&text);
    assert_string_equal(text_string(&text), expected);
}

static void normalising_drops_detours(void **state)
{
    (void)state;
    assert_normalises("/a/./b//c/../d.c", "/a/b/d.c");
    assert_normalises("/a/../../b", "/b");
    assert_normalises("./malloc/../sysdeps/x.h", "sysdeps/x.h");
    assert_normalises("../../a/../b", "../../b");
    assert_normalises("a/../..", "..");
    assert_normalises(".", "");
    assert_normalises("C:\\src\\..\\..\\game/a.c", "C:/game/a.c");
    assert_normalises("\\\\server\\share\\.\\a.c", "\\\\server/share/a.c");
    assert_normalises("/odd\\name.c", "/odd\\name.c");
}

static void a_folder_holds_whole_components_only(void **state)
{
    (void)state;
    assert_string_equal(path_below("/src", "/src/a.c"), "a.c");
    assert_string_equal(path_below("/", "/src/a.c"), "src/a.c");
    assert_string_equal(path_below("", "src/a.c"), "src/a.c");
    assert_null(path_below("/src", "/src2/a.c"));
    assert_null(path_below("", "/src/a.c"));
}

static void folders_of_windows_match_in_any_case(void **state)
{
    (void)state;
    assert_string_equal(path_below_any_case("c:/my app", "C:/My App/Src/a.c"), "Src/a.c");
    assert_null(path_below_any_case("c:/my", "C:/My App/a.c"));
    assert_null(path_below_any_case("c:/my app/src", "C:/My App"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(normalising_drops_detours),
        cmocka_unit_test(a_folder_holds_whole_components_only),
        cmocka_unit_test(folders_of_windows_match_in_any_case),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
