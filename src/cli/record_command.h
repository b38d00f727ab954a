/* record_command.h: `hotspur record`, for a caller that must know when it has begun. */
#pragma once

#include "cli/command.h"

struct start_listener {
    void (*tell)(void *context); /* Optional. By then the recording takes requests. */
    void *context;
};

struct error *record_command_run(const struct arguments *arguments, struct start_listener listener,
                                 int *status_out);
