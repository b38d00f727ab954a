/* perf_access_linux.h: what this machine lets us do with perf_event, and why not more. */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

/* The descriptor, or -1 with errno set. `pid` 0 is this process, and `cpu` -1 is any. */
int perf_access_open(const struct perf_event_attr *event, uint32_t pid, int cpu);
/* The same in the group of `leader`, which may be -1 for a group of its own. */
int perf_access_open_member(const struct perf_event_attr *event, uint32_t pid, int cpu, int leader);
/* 0 if the event can be opened on this process, or else the errno value. */
int perf_access_probe(const struct perf_event_attr *event);
/* The cause of a refusal, and its remedy. */
struct error *perf_access_explain(int failure);

/* How each CPU's share of the locked memory is used. */
struct perf_plan {
    uint32_t cpu_count;
    uint32_t sharer_count; /* The recorders that start together, with this one. */
    uint64_t sample_ring_bytes, tracking_ring_bytes;
    uint32_t stack_copy_bytes;
    uint64_t drain_every_ns;
    /* Unless this is 0, counters get a ring as large as that of the clock's samples. */
    uint32_t counter_rate_hz;
    uint32_t counter_copy_bytes;
};

enum {
    PERF_LARGEST_COPY_BYTES = 65528
};

struct perf_plan perf_access_plan(uint32_t frequency_hz, uint32_t counter_rate_hz,
                                  uint32_t neighbour_count);
/* Makes room for a flood of context switches, as far as the limit allows. */
void perf_access_widen_tracking(struct perf_plan *plan);
/* For when other recordings hold some of that memory. False if nothing smaller would work. */
bool perf_access_shrink(struct perf_plan *plan, uint32_t frequency_hz);
