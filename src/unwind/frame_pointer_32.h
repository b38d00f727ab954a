/* frame_pointer_32.h: one step through 32-bit x86 code that keeps a frame pointer. */
#pragma once

#include "unwind/rule.h"

/* `code` is at the frame's instruction if that is the innermost, where the function may not have
 * its frame yet or any more; else it is empty. A return address of 0 ends the stack. */
enum unwind_step frame_pointer_32_step(struct bytes code, const struct unwind_memory *memory,
                                       struct unwind_registers *registers);
