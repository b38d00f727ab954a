/* event_ratios.h: cycles per instruction, and miss rates, for the events that allow them. */
#pragma once

#include <stdint.h>

#include "analysis/event_name.h"
#include "base/arena.h"

struct event_ratio {
    const char *id, *title, *help;
    bool is_rate;                  /* A part of a whole, from 0 to 1. */
    size_t numerator, denominator; /* Places among the events. */
};

/* Each kind of core has its own, with ids such as cpu_atom/cpi. Ends with a zeroed one. */
const struct event_ratio *event_ratios_find(const struct event_name *names, size_t count,
                                            struct arena *arena);
/* NAN where the counts cannot tell. */
double event_ratio_of(const struct event_ratio *ratio, const uint64_t *counts);
