/* roster.h: objects by a number that may be reused, such as a thread's id. It owns none of them.
 * A zeroed roster is empty. Threads: no locking. */
#pragma once

#include "base/id_map.h"
#include "base/vec.h"

struct roster_entry {
    uint64_t number;
    void *object;
};

struct roster {
    struct id_map positions; /* Counting from 1. */
    VEC(struct roster_entry) entries;
};

/* NULL if absent. */
void *roster_find(const struct roster *roster, uint64_t number);
/* The number must be absent. */
void roster_add(struct roster *roster, uint64_t number, void *object);
/* The number must be present. The last entry moves into the gap, so loop backwards to remove. */
void roster_remove(struct roster *roster, uint64_t number);
void roster_release(struct roster *roster);
