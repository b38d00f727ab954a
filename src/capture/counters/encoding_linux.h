/* encoding_linux.h: looks one event up: among the generic ones, in sysfs, in the table of cores and
 * in libpfm4. */
#pragma once

#include "capture/counters/pmu.h"
#include "capture/counters/syntax.h"

/* `counter->pmu` is the kind of core to look at, or NULL where there is none. Sets the counter's
 * name, unit, type and config, and what its terms say. Fails with ERROR_NOT_FOUND if another kind
 * of core might know the event. */
struct error *encoding_find(const struct pmus *pmus, const struct typed_event *event,
                            struct arena *arena, struct counter *counter);
