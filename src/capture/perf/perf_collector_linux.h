/* perf_collector_linux.h: the collector that samples through perf_event. */
#pragma once

#include "capture/collector.h"

/* As collector_open(). */
struct error *perf_collector_open(struct target *target, const struct collector_options *options,
                                  struct collector **out);
