/* machine_checks.h: what this machine lets hotspur do, and how to get the rest. */
#pragma once

#include "base/arena.h"

struct machine_check {
    const char *subject;
    enum {
        CHECK_OK,
        CHECK_LIMITED,
        CHECK_FAILED, /* Nothing can be recorded. */
    } outcome;
    const char *finding;
    const char *remedy; /* NULL if nothing is lacking, or nothing can be done. */
};

/* Tries each thing that a recording uses. Gives the number of checks, which are in `arena`. */
size_t machine_checks_run(struct arena *arena, const struct machine_check **out);
