/* unwind_test.c: rules agree with libdw's on a real library, and steps follow them. */
#include <dlfcn.h>
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <stdlib.h>

#include "testing.h"
#include "unwind/expression.h"
#include "unwind/fiber_switch.h"
#include "unwind/unwind_table.h"

#define STACK_VADDR UINT64_C(0x7000)
#define MEMORY_OF(words) \
    (&(struct unwind_memory){STACK_VADDR, {(const uint8_t *)(words), sizeof(words)}})
#define BYTES_OF(array) ((struct bytes){array, sizeof(array)})

static struct object_file *open_libc(void)
{
    Dl_info library;
    struct object_file *object = NULL;
    assert_true(dladdr(dlsym(RTLD_DEFAULT, "gnu_get_libc_version"), &library));
    assert_ok(object_file_open(library.dli_fname, &object));
    return object;
}

static void assert_same_rule(Dwarf_Frame *frame, const struct unwind_rule *rule)
{
    Dwarf_Op *operations = NULL, room[3];
    size_t count = 0;
    assert_int_equal(dwarf_frame_cfa(frame, &operations, &count), 0);
    assert_int_equal(operations[0].atom, DW_OP_bregx);
    assert_int_equal(operations[0].number, rule->cfa_register);
    assert_int_equal(operations[0].number2, rule->cfa_offset);
    for (size_t i = 0; i < UNWIND_SAVED_COUNT; i++) {
        assert_int_equal(
            dwarf_frame_register(frame, unwind_saved_registers[i], room, &operations, &count), 0);
        uint64_t below_cfa_bytes = count == 2 ? -operations[1].number : 0;
        assert_int_equal(below_cfa_bytes, rule->saved_words[i] * UNWIND_WORD_BYTES);
    }
}

static void rules_agree_with_libdw_all_over_libc(void **state)
{
    (void)state;
    CLEANUP(object_file_cleanup) struct object_file *object = open_libc();
    CLEANUP(unwind_table_cleanup) struct unwind_table *table = unwind_table_create(object);
    struct bytes image = object_file_image(object);
    Elf *elf = elf_memory((char *)image.data, image.size_bytes);
    Dwarf_CFI *peer = dwarf_getcfi_elf(elf);
    const struct object_section *text = object_file_section(object, ".text");

    size_t compared_count = 0;
    for (uint64_t vaddr = text->vaddr; vaddr < text->vaddr + text->size_bytes; vaddr += 13) {
        Dwarf_Frame *frame = NULL;
        uint64_t start = 0, end = 0;
        assert_int_equal(unwind_table_range(table, vaddr, &start, &end),
                         dwarf_cfi_addrframe(peer, vaddr, &frame) == 0);
        struct unwind_rule rule = unwind_table_rule(table, vaddr, false);
        bool is_overruled = fiber_switch_rule(object, vaddr).kind != RULE_MISSING;
        if (frame && rule.kind == RULE_SIMPLE && !is_overruled) {
            assert_same_rule(frame, &rule);
            compared_count++;
        }
        free(frame);
    }
    assert_true(compared_count > text->size_bytes / 13 * 9 / 10);
    dwarf_cfi_end(peer);
    elf_end(elf);
}

static void damaged_entries_give_rules_that_are_safe_to_follow(void **state)
{
    (void)state;
    CLEANUP(object_file_cleanup) struct object_file *sound = open_libc(), *damaged = NULL;
    assert_ok(object_file_open_image("damaged", object_file_image(sound), &damaged));
    uint64_t seed = 1;
    struct bytes entries = object_file_section(damaged, ".eh_frame")->stored;
    for (size_t i = 0; i < entries.size_bytes / 20; i++)
        ((uint8_t *)entries.data)[500 + testing_random(&seed, entries.size_bytes - 500)] =
            (uint8_t)testing_random(&seed, 256);

    CLEANUP(unwind_table_cleanup) struct unwind_table *table = unwind_table_create(damaged);
    const struct object_section *text = object_file_section(damaged, ".text");
    size_t outcomes[STEP_FAILED + 1] = {0};
    uint64_t words[64] = {0};
    for (uint64_t vaddr = text->vaddr; vaddr < text->vaddr + text->size_bytes; vaddr += 29) {
        struct unwind_rule rule = unwind_table_rule(table, vaddr, true);
        struct unwind_registers registers = {.values[REGISTER_RSP] = STACK_VADDR};
        outcomes[unwind_step(&rule, MEMORY_OF(words), &registers)]++;
    }
    assert_true(outcomes[STEP_DONE] > 0 && outcomes[STEP_FAILED] > 0);
}

static void a_step_restores_the_callers_registers(void **state)
{
    (void)state;
    const uint64_t words[] = {0, 0xb0b, 0xca11};
    struct unwind_registers registers = {
        .values = {[REGISTER_RSP] = STACK_VADDR, [REGISTER_RBP] = STACK_VADDR + 8}};
    assert_int_equal(unwind_step(&unwind_rule_frame_pointer, MEMORY_OF(words), &registers),
                     STEP_DONE);
    assert_int_equal(registers.values[REGISTER_RIP], 0xca11);
    assert_int_equal(registers.values[REGISTER_RBP], 0xb0b);
    assert_int_equal(registers.values[REGISTER_RSP], STACK_VADDR + sizeof words);

    struct unwind_registers at_end = registers;
    assert_int_equal(unwind_step(&unwind_rule_no_frame, MEMORY_OF(words), &registers),
                     STEP_NEEDS_MEMORY);
    assert_memory_equal(&registers, &at_end, sizeof registers);
}

static void a_register_that_an_epilogue_popped_keeps_its_value(void **state)
{
    (void)state;
    const uint64_t words[] = {0xca11};
    struct unwind_rule at_ret = unwind_rule_no_frame;
    at_ret.saved_words[0] = 2;
    struct unwind_registers registers = {
        .values = {[REGISTER_RSP] = STACK_VADDR, [REGISTER_RBP] = 0xb0b}};
    assert_int_equal(unwind_step(&at_ret, MEMORY_OF(words), &registers), STEP_DONE);
    assert_int_equal(registers.values[REGISTER_RBP], 0xb0b);
}

static void expressions_compute_and_read_and_always_end(void **state)
{
    (void)state;
    /* A PLT slot has pushed a word once it is 11 bytes in. */
    const uint8_t plt[] = {DW_OP_breg7, 8,        DW_OP_breg16, 0,         DW_OP_lit15, DW_OP_and,
                           DW_OP_lit11, DW_OP_ge, DW_OP_lit3,   DW_OP_shl, DW_OP_plus};
    const uint8_t below_rbp[] = {DW_OP_breg6, 0x78, DW_OP_deref};
    const uint8_t endless[] = {DW_OP_skip, 0xfd, 0xff};
    const uint64_t words[] = {0x1234};
    uint64_t registers[REGISTER_COUNT] = {[REGISTER_RSP] = 100, [REGISTER_RBP] = STACK_VADDR + 8};
    struct expression_inputs inputs = {registers, MEMORY_OF(words)};
    uint64_t value = 0;
    for (; registers[REGISTER_RIP] < 16; registers[REGISTER_RIP]++) {
        assert_int_equal(expression_evaluate(BYTES_OF(plt), &inputs, NULL, &value), STEP_DONE);
        assert_int_equal(value, registers[REGISTER_RIP] < 11 ? 108 : 116);
    }
    assert_int_equal(expression_evaluate(BYTES_OF(below_rbp), &inputs, NULL, &value), STEP_DONE);
    assert_int_equal(value, 0x1234);
    registers[REGISTER_RBP] += 8;
    assert_int_equal(expression_evaluate(BYTES_OF(below_rbp), &inputs, NULL, &value),
                     STEP_NEEDS_MEMORY);
    assert_int_equal(expression_evaluate(BYTES_OF(endless), &inputs, NULL, &value), STEP_FAILED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rules_agree_with_libdw_all_over_libc),
        cmocka_unit_test(damaged_entries_give_rules_that_are_safe_to_follow),
        cmocka_unit_test(a_step_restores_the_callers_registers),
        cmocka_unit_test(a_register_that_an_epilogue_popped_keeps_its_value),
        cmocka_unit_test(expressions_compute_and_read_and_always_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
