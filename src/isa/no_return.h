/* no_return.h: the functions of the C, C++, Rust and Fortran runtimes that never return. */
#pragma once

#include <stdbool.h>

/* `name` is demangled, and may end in "@plt" or the like. */
bool no_return_is_known(const char *name);
