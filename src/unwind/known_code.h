/* known_code.h: what the bytes of x86-64 code say about a frame, where unwind entries are absent or
 * do not apply. */
#pragma once

#include "object/object_file.h"
#include "unwind/rule.h"

/* The rule for code that a stack "returns" to although it made no call: the end of a signal
 * handler or of a fiber; and for code that switches fibers. RULE_MISSING for any other code. */
struct unwind_rule known_code_trampoline(const struct object_file *object, uint64_t vaddr,
                                         bool is_return);

/* The rule for a program's entry point or a PLT. RULE_MISSING for any other code. */
struct unwind_rule known_code_without_entry(const struct object_file *object, uint64_t vaddr);

bool known_code_follows_system_call(const struct object_file *object, uint64_t vaddr);

/* Whether a call instruction can end at `vaddr`. *target_vaddr_out is 0 unless it is direct. */
bool known_code_follows_call(const struct object_file *object, uint64_t vaddr,
                             uint64_t *target_vaddr_out);
