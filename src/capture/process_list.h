/* process_list.h: finds running processes by name. */
#pragma once

#include <stdint.h>

#include "base/vec.h"

struct process_list {
    VEC(uint32_t) pids;
};

/* Adds those whose program has that base name, other than this process. */
void process_list_named(const char *name, struct process_list *out);
