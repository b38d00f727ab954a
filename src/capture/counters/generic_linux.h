/* generic_linux.h: the events that Linux knows by one name on every CPU. */
#pragma once

#include "capture/counters/plan.h"

struct generic_event {
    const char *name, *alias; /* The second may be NULL. */
    uint32_t type;
    uint64_t config;
    const char *help;
};

/* Ends with a zeroed one. */
extern const struct generic_event generic_events[];

/* NULL if there is none. */
const struct generic_event *generic_event_find(const char *name);
