/* frame_pointer_32_test.c: steps through made-up 32-bit stacks. */
#include "unwind/frame_pointer_32.h"

#include <string.h>

#include "testing.h"

enum {
    STACK_VADDR = 0x7000,
    CALLER_FRAME_VADDR = STACK_VADDR + 16,
    IN_CALLER = 0x401000,
    IN_MAIN = 0x402000,
};

/* A local, the callee's frame, an argument, and the caller's frame. */
static const uint32_t words[] = {7, CALLER_FRAME_VADDR, IN_CALLER, 9, 0, IN_MAIN};
static const struct unwind_memory memory = {STACK_VADDR, {(const uint8_t *)words, sizeof words}};

static enum unwind_step step(const char *code, struct unwind_registers *registers)
{
    return frame_pointer_32_step((struct bytes){(const uint8_t *)code, strlen(code)}, &memory,
                                 registers);
}

static void the_caller_is_found_at_every_stage_of_a_call(void **state)
{
    (void)state;
    const struct {
        const char *code;
        uint64_t esp, ebp;
    } stages[] = {
        {"\x8b\xff\x55\x8b\xec", STACK_VADDR + 8, CALLER_FRAME_VADDR},
        {"\x55\x89\xe5", STACK_VADDR + 8, CALLER_FRAME_VADDR},
        {"\x8b\xec", STACK_VADDR + 4, CALLER_FRAME_VADDR},
        {"\x55\xe8", STACK_VADDR, STACK_VADDR + 4}, /* In the body, ebp as an argument. */
        {"\xc2\x04", STACK_VADDR + 8, CALLER_FRAME_VADDR},
    };
    for (size_t i = 0; i < COUNT_OF(stages); i++) {
        struct unwind_registers registers = {
            .values = {[REGISTER_RSP] = stages[i].esp, [REGISTER_RBP] = stages[i].ebp}};
        assert_int_equal(step(stages[i].code, &registers), STEP_DONE);
        assert_int_equal(registers.values[REGISTER_RIP], IN_CALLER);
        assert_int_equal(step("", &registers), STEP_DONE);
        assert_int_equal(registers.values[REGISTER_RIP], IN_MAIN);
        assert_int_equal(step("", &registers), STEP_FAILED);
    }
}

static void a_frame_pointer_that_is_none_is_refused(void **state)
{
    (void)state;
    const uint64_t wrong[] = {STACK_VADDR, STACK_VADDR + 6, STACK_VADDR + 20, UINT32_MAX - 3};
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        struct unwind_registers registers = {
            .values = {[REGISTER_RSP] = STACK_VADDR + 4, [REGISTER_RBP] = wrong[i]}};
        assert_int_equal(step("", &registers), STEP_FAILED);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_caller_is_found_at_every_stage_of_a_call),
        cmocka_unit_test(a_frame_pointer_that_is_none_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
