/* no_return.h: recognises functions that never return. */
#pragma once

#include "isa/instruction.h"

/* Whether a function has no instruction that returns, or that jumps out of it. */
bool no_return_is_evident(struct bytes code, uint64_t vaddr, bool is_32_bit);
/* Those of the C, C++, Rust and Fortran runtimes. `name` is demangled, and may end in "@plt". */
bool no_return_is_known(const char *name);
