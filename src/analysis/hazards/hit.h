/* hit.h: what the models of memory hazards give: accesses at which a pattern held. */
#pragma once

#include "isa/burst.h"

enum hit_kind {
    HIT_STORE_FORWARD,
    HIT_4K_ALIAS,
    HIT_LINE_SPLIT,
    HIT_FALSE_SHARING,
    HIT_TRUE_SHARING,
};

struct hit {
    enum hit_kind kind;
    struct burst_access access;
    /* The earlier store, or the other thread's access. Zeros for a split. */
    struct burst_access other;
    uint32_t count;      /* How many of the instruction's accesses it stands for. */
    bool is_on_same_cpu; /* The other thread ran where this one did. */
};

struct hit_list {
    struct hit *items;
    size_t count, capacity;
};
