/* access_linux.h: whether this machine lets us use ptrace, and why not. */
#pragma once

#include <stdint.h>

#include "base/error.h"

/* Tries it on a child of our own. Gives 0 or an errno value. */
int ptrace_access_probe(void);

/* The cause and remedy of a failure to seize a thread. `pid` is its process if that was running
 * before, and 0 for a child of ours. `tid` may be 0. */
struct error *ptrace_access_explain(int failure, uint32_t pid, uint32_t tid);
