/* launch_windows.h: from a command's words to a process that is held before its first instruction.
 */
#pragma once

#include "base/os_windows.h"

/* It inherits our streams, and our environment with the "NAME=VALUE" `settings`. Fails with
 * ERROR_NOT_FOUND if there is no such program. */
struct error *launch_suspended(char *const *argv, char *const *settings, PROCESS_INFORMATION *out);
