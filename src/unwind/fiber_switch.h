/* fiber_switch.h: rules for the code that switches fibers. Boost's has no unwind entries, and those
 * of glibc do not hold once the stack pointer has moved. */
#pragma once

#include "object/object_file.h"
#include "unwind/rule.h"

/* RULE_MISSING for any other code. */
struct unwind_rule fiber_switch_rule(const struct object_file *object, uint64_t vaddr);
