/* guard_process.h: the second process that the Windows collector starts, which is this same
 * program. See windows/guard_windows.h. */
#pragma once

#include <stdbool.h>

/* If the arguments are those of a guard, does its work and gives true. */
bool guard_process_serve(int count, char *const *arguments);
