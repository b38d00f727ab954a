/* process_list.h: finds running processes. */
#pragma once

#include <stdint.h>

#include "base/vec.h"

struct process_list {
    VEC(uint32_t) pids;
};

/* Adds those whose program has that base name, or all for NULL, other than this process. */
void process_list_named(const char *name, struct process_list *out);
/* Adds the children of those in the list, and theirs, other than this process. */
void process_list_add_descendants(struct process_list *list);
