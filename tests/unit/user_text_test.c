/* The decoder of users' text, and the readers of lists that use it. */
#include "base/user_text.h"
#include "symbols/kernel_symbols.h"
#include "testing.h"

#define SAVED(literal) ((struct bytes){(const uint8_t *)(literal), sizeof(literal) - 1})

static void expect_decoded(struct bytes saved, const char *expected)
{
    CLEANUP(text_release) struct text text = {0};
    assert_true(user_text_decode(saved, &text));
    assert_string_equal(text_string(&text), expected);
}

static void every_encoding_gives_the_same_text(void **state)
{
    (void)state;
    const char *expected = "xé€\ny";
    expect_decoded(SAVED("xé€\ny"), expected);
    expect_decoded(SAVED("\xef\xbb\xbfxé€\r\ny"), expected);
    expect_decoded(SAVED("x\xe9\x80\ry"), expected);
    expect_decoded(SAVED("\xff\xfex\0\xe9\0\xac\x20\r\0\n\0y\0"), expected);
    expect_decoded(SAVED("\xfe\xff\0x\0\xe9\x20\xac\0\n\0y"), expected);
    expect_decoded(SAVED("x\0\xe9\0\xac\x20\n\0y\0"), expected);
    expect_decoded(SAVED("\0x\0\xe9\x20\xac\0\r\0y"), expected);
    expect_decoded(SAVED("\xff\xfe\0\0x\0\0\0\xe9\0\0\0\xac\x20\0\0\n\0\0\0y\0\0\0"), expected);
    expect_decoded(SAVED(""), "");
}

static void broken_characters_harm_only_themselves(void **state)
{
    (void)state;
    expect_decoded(SAVED("\xff\xfe\x3d\xd8\x00\xde"), "\U0001f600");
    expect_decoded(SAVED("\xff\xfe\x3d\xd8x\0\x00\xde\x3d\xd8"), "\ufffdx\ufffd\ufffd");
    expect_decoded(SAVED("\xff\xfex\0y"), "x");
    expect_decoded(SAVED("é\xc3"), "éÃ");

    CLEANUP(text_release) struct text text = {0};
    assert_false(user_text_decode(SAVED("one\0\ntwo"), &text));
    assert_string_equal(text.data, "one\ufffd\ntwo");
}

static void a_piece_ends_at_a_whole_line_of_its_encoding(void **state)
{
    (void)state;
    assert_int_equal(user_text_whole_lines_bytes(SAVED("x\ny\rz")), 4);
    assert_int_equal(user_text_whole_lines_bytes(SAVED("xyz")), 0);
    /* U+010A has the byte of a line end. */
    assert_int_equal(user_text_whole_lines_bytes(SAVED("x\0\n\0\x0a\x01\n")), 4);
}

static void kernel_symbols_may_have_any_blanks_and_no_last_line_end(void **state)
{
    (void)state;
    char list[] = "  ff10\tT\tfirst \n\n \nff\nff20  t  second   [disk]\t";
    char *rest = list;
    struct kernel_line line;
    assert_true(kernel_symbols_next_line(&rest, &line));
    assert_int_equal(line.vaddr, 0xff10);
    assert_string_equal(line.name, "first");
    assert_string_equal(line.module, "");
    assert_true(kernel_symbols_next_line(&rest, &line));
    assert_int_equal(line.kind, 't');
    assert_string_equal(line.name, "second");
    assert_string_equal(line.module, "disk");
    assert_false(kernel_symbols_next_line(&rest, &line));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_encoding_gives_the_same_text),
        cmocka_unit_test(broken_characters_harm_only_themselves),
        cmocka_unit_test(a_piece_ends_at_a_whole_line_of_its_encoding),
        cmocka_unit_test(kernel_symbols_may_have_any_blanks_and_no_last_line_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
