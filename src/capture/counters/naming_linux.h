/* naming_linux.h: from the events that a user types to counters. */
#pragma once

#include "capture/counters/pmu.h"

struct naming {
    struct pmus pmus;
    uint32_t frequency_hz;
    bool may_sample_kernel;
    struct counter_plan *plan;
};

/* Adds the counters of a list. On a hybrid CPU, an event has one for each kind of core that knows
 * it, unless `only_core` is given. */
struct error *naming_add(const struct naming *naming, const char *list,
                         const struct pmu *only_core);

/* Says that there are no counters, and what works without them. */
struct error *naming_explain_no_counters(void);
