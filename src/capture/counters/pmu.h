/* pmu.h: the machine's performance monitoring units, as sysfs describes them. The variable
 * SYSFS_PATH names another tree than /sys, as it does for perf. */
#pragma once

#include "base/error.h"
#include "capture/counters/plan.h"

struct pmu {
    const char *name, *folder;
    uint32_t type;
    const char *cpus; /* Such as "0-7,12", for one kind of core in a hybrid CPU. Else NULL. */
    bool is_core;
};

enum cpu_vendor {
    CPU_OTHER,
    CPU_INTEL,
    CPU_AMD,
};

struct pmus {
    const struct pmu *items; /* Those of cores first, and then by name. */
    size_t count, core_count;
    enum cpu_vendor vendor;
    uint32_t family, model;
    bool shares_cores; /* Among hardware threads. */
};

/* All is kept in the arena. */
struct pmus pmus_read(struct arena *arena);
/* NULL if there is none. */
const struct pmu *pmus_find(const struct pmus *pmus, const char *name);

/* Any kind of core in a hybrid CPU but the largest. */
bool pmu_is_small_core(const struct pmu *pmu);
bool pmu_covers(const struct pmu *pmu, uint32_t cpu);
/* The first line of events/NAME, which holds terms such as "event=0x3c,umask=0x1", or NULL. */
const char *pmu_event_terms(const struct pmu *pmu, const char *name, struct arena *arena);
/* The names under events/, sorted and ending with NULL. */
const char **pmu_event_names(const struct pmu *pmu, struct arena *arena);
/* Puts the value into the bits that format/FIELD names. Fails with ERROR_NOT_FOUND if the unit has
 * no such field. */
struct error *pmu_set_field(const struct pmu *pmu, const char *field, uint64_t value,
                            uint64_t config[COUNTER_CONFIG_COUNT]);
