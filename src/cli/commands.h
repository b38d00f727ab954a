/* commands.h: every command. Each is defined in its own NAME_command.c. */
#pragma once

#include "cli/command.h"

/* clang-format off */
#define COMMANDS(X) \
    X(record) X(control) X(report) X(view) X(import) X(resolve) \
    X(diff) X(export) X(sql) X(merge) X(verify) X(events) \
    X(doctor)
/* clang-format on */

#define AS_DECLARATION(name) extern const struct command name##_command;
COMMANDS(AS_DECLARATION)

/* Ends with NULL. */
extern const struct command *const commands[];
