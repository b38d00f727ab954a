/* perf_records_linux.h: what we ask perf_event for. */
#pragma once

#include <linux/perf_event.h>

#include "capture/perf/perf_decoder.h"

/* Each CPU has two events with a ring each, so that a flood of samples cannot push out the small
 * records that give them their meaning. */
struct perf_event_attr perf_records_sample_event(uint64_t period_ns, uint32_t stack_copy_bytes,
                                                 bool samples_kernel);
struct perf_event_attr perf_records_tracking_event(void);
/* Owns a ring, writes nothing, and wakes the reader when that much waits. */
struct perf_event_attr perf_records_ring_event(uint32_t wake_bytes);

struct perf_layout perf_records_layout(const struct perf_event_attr *event);
