/* core_table.h: the few events of each kind of core that --analysis uarch knows by itself. Names
 * and numbers are those of intel/perfmon, and of Linux's pmu-events for AMD. */
#pragma once

#include "capture/counters/pmu.h"

struct core_event {
    const char *name;
    uint16_t code;
    uint8_t mask, least_count;
    bool counts_cycles; /* Each of which stands for all slots of the pipeline. */
};

struct core_kind {
    const char *name;
    uint32_t width; /* Slots a cycle, or 0 if that is not known. */
    /* Both end with a zeroed event. The first is NULL where the kernel has its own. */
    const struct core_event *top_down;
    const struct core_event *hazards; /* Blocked store forwarding, 4K aliasing, split loads. */
};

/* NULL if it is not in the table. */
const struct core_kind *core_table_find(const struct pmus *pmus, const struct pmu *core);
/* NULL if the kind has no such event. */
const struct core_event *core_table_event(const struct core_kind *kind, const char *name);
uint64_t core_event_config(const struct core_event *event);
