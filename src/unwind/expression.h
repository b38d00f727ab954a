/* expression.h: evaluates the DWARF expressions that unwind rules may hold. */
#pragma once

#include "unwind/rule.h"

struct expression_inputs {
    const uint64_t *registers;
    const struct unwind_memory *memory;
};

/* `first_value`, unless NULL, is on the stack at the start. */
enum unwind_step expression_evaluate(struct bytes expression,
                                     const struct expression_inputs *inputs,
                                     const uint64_t *first_value, uint64_t *out);
