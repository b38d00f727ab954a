/* collector_linux.h: the collector that samples through ptrace. */
#pragma once

#include "capture/collector.h"

enum {
    PTRACE_DEFAULT_FREQUENCY_HZ = 500
};

/* As collector_open(). It forks, so call it before any other thread starts. */
struct error *ptrace_collector_open(struct target *target, const struct collector_options *options,
                                    struct collector **out);
