/* regex_cost.h: what a regular expression would cost the C library, judged from its text. A few
 * dozen bytes can make regcomp() run for years, or regexec() overflow the stack. */
#pragma once

#include <stddef.h>

#include "base/error.h"

/* Gives the rough memory that regcomp() needs, or fails with ERROR_USAGE past a limit. Mistakes of
 * syntax are left to regcomp(). */
struct error *regex_cost_check(const char *pattern, size_t *needed_bytes_out);
