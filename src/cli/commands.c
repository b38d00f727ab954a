#include "cli/commands.h"

#define AS_ADDRESS(name) &name##_command,
const struct command *const commands[] = {COMMANDS(AS_ADDRESS) NULL};
