/* common_forms_test.c: the quick decoder agrees with Zydis on all that it accepts. */
#include "isa/common_forms.h"

#include <string.h>

#include "isa/decoder.h"
#include "testing.h"

enum {
    ROOM_BYTES = 16,
    VADDR = 0x401000,
};

/* False if it is left to Zydis. */
static bool check(const uint8_t *code)
{
    struct instruction quick = {.bytes = code, .vaddr = VADDR};
    if (!common_forms_decode(&quick, ROOM_BYTES))
        return false;
    /* Alone, the instruction is near the end of its code, so Zydis decodes it. */
    CLEANUP(vec_release) struct instruction_list slow = {0};
    instruction_decode_all((struct bytes){code, quick.length_bytes}, VADDR, false, &slow);
    struct decoded whole;
    assert_true(decoder_decode(&quick, &whole));
    assert_int_equal(whole.instruction.length, quick.length_bytes);
    assert_int_equal(slow.count, 1);
    assert_int_equal(slow.items->kind, quick.kind);
    assert_int_equal(slow.items->target_vaddr, quick.target_vaddr);
    assert_int_equal(slow.items->is_indirect, quick.is_indirect);
    return true;
}

static size_t check_after(const char *prefix)
{
    static const uint8_t sibs[] = {0x24, 0xe5}; /* With a base, and without. */
    uint8_t code[ROOM_BYTES];
    size_t length = strlen(prefix), count = 0;
    memcpy(code, prefix, length + 1);
    for (unsigned pair = 0; pair <= UINT16_MAX; pair++) {
        for (size_t i = 0; i < COUNT_OF(sibs); i++) {
            memset(code + length, sibs[i], sizeof code - length);
            code[length] = (uint8_t)(pair >> 8);
            code[length + 1] = (uint8_t)pair;
            count += check(code);
        }
    }
    return count;
}

static void every_opcode_and_operand_agrees(void **state)
{
    (void)state;
    static const char *const prefixes[] = {"",     "\x41",     "\x48",    "\x4f",
                                           "\x0f", "\x41\x0f", "\x4c\x0f"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        assert_true(check_after(prefixes[i]) > 10000);
}

static void short_and_32_bit_code_is_left_alone(void **state)
{
    (void)state;
    static const uint8_t code[ROOM_BYTES] = {0x48, 0x89, 0xe5};
    assert_true(common_forms_decode(&(struct instruction){.bytes = code}, sizeof code));
    assert_false(common_forms_decode(&(struct instruction){.bytes = code}, 2));
    assert_false(
        common_forms_decode(&(struct instruction){.bytes = code, .is_32_bit = true}, sizeof code));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_opcode_and_operand_agrees),
        cmocka_unit_test(short_and_32_bit_code_is_left_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
