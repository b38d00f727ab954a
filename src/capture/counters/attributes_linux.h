/* attributes_linux.h: what perf_event is asked for a counter, and whether it agrees. */
#pragma once

#include <linux/perf_event.h>

#include "base/error.h"
#include "capture/counters/plan.h"

/* Reading any counter gives its whole group: the number of counters, the time that they ran, and
 * their values. */
struct perf_event_attr counter_attributes(const struct counter *counter, uint32_t stack_copy_bytes);

/* Tries the counters from `first` on in this process, and lowers each one's precision to what is
 * granted. */
struct error *counter_plan_probe(struct counter_plan *plan, size_t first);
