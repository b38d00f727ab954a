/* catalog.h: the events that this machine has, and the counters that a request stands for. */
#pragma once

#include "base/error.h"
#include "capture/collector.h"
#include "capture/counters/pmu.h"

struct catalog_entry {
    const char *name;
    const char *source; /* software, generic, sysfs, table or libpfm4. */
    const char *help;
};

/* An entry is valid only during its visit. Gives what the list lacks and why, or NULL. */
struct error *catalog_list(void (*visit)(void *context, const struct catalog_entry *entry),
                           void *context);

/* `options->frequency_hz` must be set. Without `probes` the kernel is not asked, and is taken to
 * grant all. Release `out`, which must be zeroed, also after a failure. */
struct error *catalog_plan(const struct collector_options *options, bool probes,
                           struct counter_plan *out);
