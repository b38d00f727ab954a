/* The frames of code without unwind rules. The code is assembled with this file. */
#include "isa/exit_path.h"
#include "testing.h"

enum {
    RBP,
    RBX,
    R12
};

/* The search starts at the label 0. */
#define FIND(follows_call, source)                                                     \
    ({                                                                                 \
        const uint8_t *start_, *end_;                                                  \
        __asm__(".pushsection .rodata\n.intel_syntax noprefix\n" source                \
                "\n9:\n.att_syntax\n.popsection\nlea 0b(%%rip), %0\nlea 9b(%%rip), %1" \
                : "=r"(start_), "=r"(end_));                                           \
        exit_path_find(&(struct exit_path_code){read_up_to, is_known, (void *)end_},   \
                       (uintptr_t)start_, follows_call);                               \
    })

static struct bytes read_up_to(void *end, uint64_t vaddr)
{
    return (struct bytes){(const uint8_t *)(uintptr_t)vaddr,
                          vaddr < (uintptr_t)end ? (uintptr_t)end - vaddr : 0};
}

static bool is_known(void *context, uint64_t vaddr)
{
    (void)context;
    (void)vaddr;
    return false;
}

static void assert_frame(struct exit_path path, bool is_rbp, int64_t frame_bytes, int64_t rbp_bytes)
{
    assert_int_equal(path.kind, EXIT_PATH_RETURNS);
    assert_int_equal(path.base.is_rbp, is_rbp);
    assert_int_equal(path.frame_bytes, frame_bytes);
    assert_int_equal(path.saved_bytes[RBP], rbp_bytes);
}

static void an_epilogue_gives_the_frame_and_the_saved_registers(void **state)
{
    (void)state;
    struct exit_path path = FIND(false, "0: dec ebp; jnz 0b; add rsp, 24; pop r12; pop rbp; ret");
    assert_frame(path, false, 24 + 8 + 8 + 8, 16);
    assert_int_equal(path.saved_bytes[R12], 24);
    assert_int_equal(path.saved_bytes[RBX], 0);
}

static void what_is_pushed_on_the_way_is_not_saved_yet(void **state)
{
    (void)state;
    struct exit_path path =
        FIND(false, "push rbx; 0: push rbp; xor ebp, ebp; pop rbp; pop rbx; ret");
    assert_frame(path, false, 16, 0);
    assert_int_equal(path.saved_bytes[RBX], 16);
}

static void a_frame_pointer_counts_only_between_prologue_and_epilogue(void **state)
{
    (void)state;
    assert_frame(FIND(false, "0: push rbp; mov rbp, rsp; jmp rax"), false, 8, 0);
    assert_frame(FIND(false, "push rbp; 0: mov rbp, rsp; jmp rax"), false, 16, 16);
    assert_frame(FIND(false, "0: and rsp, -32; leave; ret"), true, 16, 16);
    assert_frame(FIND(true, "0: mov rsp, rbp; pop rbp; pop rcx; add rsp, rbx; jmp rcx"), true, 16,
                 16);
    assert_frame(FIND(false, "0: mov rbp, [rbp]; add rsp, 72; jmp rcx"), true, 16, 16);
    assert_frame(FIND(false, "0: mov rbp, [rbp]; jmp 2f; 2: pop rbp; ret"), false, 16, 16);
    assert_frame(FIND(false, "pop rbp; 0: ret 8"), false, 8, 0);
}

static void a_stored_stack_pointer_is_the_base(void **state)
{
    (void)state;
    struct exit_path path = FIND(false, "0: add rsp, 8; mov rsp, [rsp + 96]; pop rbp; ret");
    assert_frame(path, false, 16, 16);
    assert_true(path.base.is_stored);
    assert_int_equal(path.base.slot_bytes, 104);
}

static void the_function_after_a_call_that_never_returns_is_not_taken(void **state)
{
    (void)state;
    assert_int_equal(FIND(true, "0: push rbx; pop rbx; ret").kind, EXIT_PATH_NONE);
    assert_int_equal(FIND(true, "0: push rbp; mov rbp, rsp; leave; ret").kind, EXIT_PATH_NONE);
    assert_frame(FIND(false, "0: jz 2f; add rsp, 40; ret; 2: call rax; pop rcx; ret"), false, 48,
                 0);
}

static void code_that_does_not_tell_gives_no_frame(void **state)
{
    (void)state;
    assert_int_equal(FIND(false, "0: jmp 0b").kind, EXIT_PATH_NONE);
    assert_int_equal(FIND(false, "0: add rsp, rax; ret").kind, EXIT_PATH_NONE);
    assert_int_equal(FIND(false, "0: mov rbp, rax; leave; ret").kind, EXIT_PATH_NONE);
    assert_int_equal(FIND(false, "0: int3; ret").kind, EXIT_PATH_NONE);
    assert_int_equal(FIND(false, "0: jmp rax").kind, EXIT_PATH_JUMPS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_epilogue_gives_the_frame_and_the_saved_registers),
        cmocka_unit_test(what_is_pushed_on_the_way_is_not_saved_yet),
        cmocka_unit_test(a_frame_pointer_counts_only_between_prologue_and_epilogue),
        cmocka_unit_test(a_stored_stack_pointer_is_the_base),
        cmocka_unit_test(the_function_after_a_call_that_never_returns_is_not_taken),
        cmocka_unit_test(code_that_does_not_tell_gives_no_frame),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
