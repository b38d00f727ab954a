/* plan.h: the counters that -e and --analysis uarch stand for on one machine. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"
#include "base/vec.h"

enum {
    COUNTER_LIMIT = 64,
    COUNTER_CONFIG_COUNT = 3,
    COUNTER_HIGHEST_PRECISION = 3,
    COUNTER_EXACT_PRECISION = 2, /* From here on, the CPU names the very instruction. */
};

enum counter_source {
    COUNTER_OF_PERF,
    /* These happen in the kernel. Who may not sample it can still count its records of switches. */
    COUNTER_OF_SWITCHES,
    COUNTER_OF_MIGRATIONS,
};

enum counter_role {
    COUNTER_SAMPLED,
    COUNTER_SAMPLES_GROUP, /* Each of its samples also reads the group's other counters. */
    COUNTER_READ,          /* At those samples. In a group without any, it gives only a total. */
    COUNTER_HELPER,        /* The CPU wants it in the group. It is no event of the result. */
};

struct counter {
    const char *name;
    const struct pmu *pmu; /* NULL for the kernel's software events. */
    uint32_t type;
    uint64_t config[COUNTER_CONFIG_COUNT];
    enum counter_source source;
    enum counter_role role;
    bool follows; /* It is in the group of the counter before it. */

    uint64_t period; /* If 0, the kernel adjusts it to reach the frequency. */
    uint32_t frequency_hz;
    bool skips_user, skips_kernel;
    uint32_t least_precision, precision; /* The second is the most to ask for, and then granted. */
    bool is_exact;                       /* The kernel itself knows the instruction. */
    bool has_address, has_latency;       /* Of the data that was accessed. */
    uint32_t slot_count; /* Pipeline slots for each count, for a top-down event. Or 0. */
};

/* A zeroed one is empty. */
struct counter_plan {
    VEC(struct counter) counters;
    VEC(const char *) notes; /* What the user should know about these counters. */
    struct arena arena;
};

static inline void counter_plan_release(struct counter_plan *plan)
{
    vec_release(&plan->counters);
    vec_release(&plan->notes);
    arena_release(&plan->arena);
}

/* How many counters the group that starts at `first` has. */
static inline size_t counter_plan_group_size(const struct counter_plan *plan, size_t first)
{
    size_t end = first + 1;
    while (end < plan->counters.count && plan->counters.items[end].follows)
        end++;
    return end - first;
}

static inline bool counter_is_sampled(const struct counter *counter)
{
    return counter->role == COUNTER_SAMPLED || counter->role == COUNTER_SAMPLES_GROUP;
}

static inline bool counter_is_precise(const struct counter *counter)
{
    return counter_is_sampled(counter) &&
           (counter->is_exact || counter->precision >= COUNTER_EXACT_PRECISION);
}
