/* perf_records_linux.h: what we ask perf_event for, and the decoding of the records that follow. */
#pragma once

#include <linux/perf_event.h>

#include "base/text.h"
#include "capture/event.h"

/* Each CPU has two events with a ring each, so that a flood of samples cannot push out the small
 * records that give them their meaning. */
struct perf_event_attr perf_records_sample_event(uint64_t period_ns, uint32_t stack_copy_bytes,
                                                 bool samples_kernel);
struct perf_event_attr perf_records_tracking_event(void);
/* Owns a ring, writes nothing, and wakes the reader when that much waits. */
struct perf_event_attr perf_records_ring_event(uint32_t wake_bytes);

/* What every record says of itself. */
struct perf_origin {
    uint64_t time_ns;
    uint64_t identifier; /* Of the event that was opened, also if a child inherited it. */
    uint32_t pid, tid;   /* The thread that was running. */
    bool is_exec;
};

struct perf_origin perf_records_origin(struct bytes record);

enum perf_record_kind {
    PERF_RECORDS_IGNORED,
    PERF_RECORDS_EVENT,
    /* For these, only the event's thread and time are set. */
    PERF_RECORDS_SWITCH_IN,
    PERF_RECORDS_SWITCH_OUT,
};

struct perf_decoder {
    bool samples_kernel;
    struct capture_sample sample;
    struct text name;
};

/* The event points into `record` and `decoder`. Every loss comes as CAPTURE_LOST_SAMPLES, and the
 * caller sets a sample's CPU and weight. */
enum perf_record_kind perf_records_decode(struct perf_decoder *decoder, struct bytes record,
                                          struct capture_event *out);
