/* instances.h: which instance each of a process's ITT ids stands for. Programs reuse ids and need
 * not destroy them, so only a limited number is remembered: first those that are open or referred
 * to. A zeroed set is empty. */
#pragma once

#include "base/id_map.h"
#include "base/vec.h"
#include "wire/record.h"

enum {
    INSTANCE_LIMIT = 1 << 17
};

struct instance {
    uint64_t id; /* In the result. The caller gives a new instance one. */
    uint64_t key, key_in_domain;
    uint64_t parent; /* From a relation. */
    uint32_t parent_slot;
    uint32_t group; /* The name of the group that its children are in. */
    bool has_begun, is_open, is_group, was_used;
};

struct instances {
    VEC(struct instance) slots; /* Slot n is item n - 1. */
    struct id_map slots_by_key;
    size_t next_victim;
};

void instances_release(struct instances *instances);

uint64_t instances_key(uint32_t domain, const struct wire_id *id);

/* The slot of what the id stands for, or 0. One of the same domain comes before any other. */
uint32_t instances_find(struct instances *instances, uint32_t domain, const struct wire_id *id);
/* Makes the id stand for a new instance. Moves the others, and may forget one. */
uint32_t instances_add(struct instances *instances, uint32_t domain, const struct wire_id *id);

/* NULL for slot 0, or if the slot has gone to an instance other than `id`. */
static inline struct instance *instances_check(struct instances *instances, uint32_t slot,
                                               uint64_t id)
{
    return slot && instances->slots.items[slot - 1].id == id ? &instances->slots.items[slot - 1]
                                                             : NULL;
}

static inline struct instance *instances_at(struct instances *instances, uint32_t slot)
{
    return &instances->slots.items[slot - 1];
}
