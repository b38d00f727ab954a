/* uarch_linux.h: chooses the counters of --analysis uarch. */
#pragma once

#include "capture/counters/naming_linux.h"

/* Adds those that the plan lacks. Without `probes`, the kernel is taken to grant the first choice.
 */
struct error *uarch_add(const struct naming *naming, bool probes);
