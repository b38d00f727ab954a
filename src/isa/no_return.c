/* no_return.c: see no_return.h. */
#include "isa/no_return.h"

#include <string.h>

#include "base/text.h"

static const char *const names[] = {
    "abort",
    "exit",
    "_exit",
    "_Exit",
    "quick_exit",
    "pthread_exit",
    "err",
    "errx",
    "longjmp",
    "_longjmp",
    "siglongjmp",
    "__longjmp_chk",
    "__assert_fail",
    "__stack_chk_fail",
    "__chk_fail",
    "__fortify_fail",
    "_Unwind_Resume",
    "__cxa_throw",
    "__cxa_rethrow",
    "__cxa_bad_cast",
    "__cxa_bad_typeid",
    "__clang_call_terminate",
    "std::terminate",
    "alloc::alloc::handle_alloc_error",
    "alloc::raw_vec::capacity_overflow",
    "alloc::raw_vec::handle_error",
    "core::option::expect_failed",
    "core::option::unwrap_failed",
    "core::result::unwrap_failed",
};

static const char *const prefixes[] = {
    "std::__throw_",      "__cxa_throw_",
    "core::panicking::",  "core::slice::index::slice_",
    "_gfortran_stop_",    "_gfortran_runtime_error",
    "_gfortran_os_error",
};

bool no_return_is_evident(struct bytes code, uint64_t vaddr, bool is_32_bit)
{
    CLEANUP(vec_release) struct instruction_list instructions = {0};
    instruction_decode_all(code, vaddr, is_32_bit, &instructions);
    VEC_EACH(instruction, &instructions) {
        bool jumps =
            instruction->kind == INSTRUCTION_JUMP || instruction->kind == INSTRUCTION_BRANCH;
        if (instruction->kind == INSTRUCTION_RETURN ||
            (jumps &&
             (instruction->is_indirect || instruction->target_vaddr - vaddr >= code.size_bytes)))
            return false;
    }
    return true;
}

bool no_return_is_known(const char *name)
{
    size_t length = strcspn(name, "@");
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strncmp(name, names[i], length) == 0 && names[i][length] == '\0')
            return true;
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (text_starts_with(name, prefixes[i]))
            return true;
    return false;
}
