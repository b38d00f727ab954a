/* sampler_linux.h: runs a plan's counters beside the perf collector's clock. They write to a ring
 * of their own on each CPU, so that a burst of theirs costs the clock no samples. Threads: one. */
#pragma once

#include "base/interner.h"
#include "capture/collector.h"
#include "capture/counters/plan.h"
#include "capture/perf/perf_streams_linux.h"

/* Of one thread on one CPU. Without counters, it only measures how long they could have run. */
struct open_group {
    int descriptor;
    uint32_t cpu;
    size_t first, count;
};

/* A zeroed one has no counters, and does nothing. */
struct counter_sampler {
    struct counter_plan plan;
    struct counter_state {
        uint32_t event; /* Its number in the stream; 0 for a helper. */
        struct perf_layout layout;
        uint64_t sampled_count; /* What its samples stand for. */
    } states[COUNTER_LIMIT];
    VEC(struct open_group) groups;
    struct id_map counters_by_identifier;
    bool counts_losses, has_declared, counts_switches;
    uint64_t reported_ns;

    struct interner readers; /* A thread and an identifier, whose counters are read at samples. */
    VEC(uint64_t) readings;  /* The last ones, in rows of `reading_count` for each reader. */
    size_t reading_count;
    struct capture_count others[COUNTER_LIMIT];
    struct id_map cpus_by_tid;
};

struct error *counter_sampler_plan(struct counter_sampler *sampler,
                                   const struct collector_options *options, bool counts_losses);
void counter_sampler_release(struct counter_sampler *sampler);
/* About how many samples a busy CPU will give each second. 0 if no ring is needed. */
uint32_t counter_sampler_rate_hz(const struct counter_sampler *sampler);

/* Opens the counters on a thread, for the stream's CPU. Gives 0 or an errno value. */
int counter_sampler_follow(struct counter_sampler *sampler, struct perf_stream *stream,
                           uint32_t tid, uint32_t stack_copy_bytes, bool starts_at_exec);

/* Call before the first record. It does its work once. */
void counter_sampler_declare(struct counter_sampler *sampler, const struct capture_sink *sink);
/* As perf_decode(), for the next record of a stream of counters. */
enum perf_outcome counter_sampler_decode(struct counter_sampler *sampler,
                                         const struct perf_stream *stream,
                                         struct perf_decoder *decoder, struct capture_event *out);
/* Call with each switch of a thread. */
void counter_sampler_switch(struct counter_sampler *sampler, const struct capture_event *event,
                            uint32_t cpu, bool is_in, const struct capture_sink *sink);

/* What that CPU's ring had no room for. 0 where the kernel does not count that. */
uint64_t counter_sampler_lost_count(const struct counter_sampler *sampler, uint32_t cpu);
/* Delivers the counters' totals now and then, so that a killed recording can be scaled too. */
void counter_sampler_report(struct counter_sampler *sampler, uint64_t now_ns,
                            const struct capture_sink *sink);
/* Delivers the last totals, and what no sample stands for. */
void counter_sampler_finish(struct counter_sampler *sampler, uint64_t now_ns,
                            const struct capture_sink *sink);
