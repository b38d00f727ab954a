/* transcriber.h: turns the stream of events into rows. It knows neither where the events come from
 * nor where the rows go. Threads: one. */
#pragma once

#include "record/annotations/annotations.h"
#include "record/bursts/bursts.h"
#include "record/exit_shares.h"
#include "record/sampled_events.h"
#include "record/waits/waits.h"

struct transcriber {
    struct store_batch *batch;
    struct modules modules;
    struct jit jit;
    struct processes processes;
    struct stack_walker walker;
    struct cpu_ledger ledger;
    struct exit_shares exits;
    struct sampled_events events;
    struct pauses pauses;
    struct annotations *annotations;
    struct waits *waits;   /* NULL without the threading analysis. */
    bool leaves_processes; /* The recording is meant to end while some still run. */
    struct bursts *bursts; /* Optional, and owned. */
    uint64_t latest_ns;
    uint64_t horizon_ns; /* Later events are ignored, but for the counters' totals. 0 for none. */
    uint64_t sample_count, lost_record_count, throttle_count, displaced_ns;
};

/* `period_ns` is that of the collector's own clock, or 0 for a stream that declares every event. */
struct transcriber *transcriber_create(uint64_t period_ns, bool samples_kernel);
void transcriber_destroy(struct transcriber *transcriber);

/* Call before the first event, for a stream that has the states of threads. */
void transcriber_follow_waits(struct transcriber *transcriber, enum threading threading);

struct capture_sink transcriber_sink(struct transcriber *transcriber);

/* Adds how far the stream has come, and its losses so far. Call before each commit. */
void transcriber_mark_progress(struct transcriber *transcriber, uint64_t time_ns);

/* Call after the last event, with the system's account of the whole run. */
void transcriber_finish(struct transcriber *transcriber, uint64_t time_ns, uint64_t user_ns,
                        uint64_t system_ns);
