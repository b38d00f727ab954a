/* collector.h: the interface of every source of samples. Threads: one. */
#pragma once

#include <stdlib.h>

#include "capture/event.h"
#include "capture/perf/copy_fit.h"
#include "capture/target.h"

enum {
    COLLECTOR_USUAL_FREQUENCY_HZ = 1000 /* ptrace, whose samples cost more, has its own. */
};

enum collector_kind {
    COLLECTOR_AUTO,
    COLLECTOR_PERF,
    COLLECTOR_PTRACE,
};

/* What to measure besides where CPU time goes. */
enum analysis {
    ANALYSIS_THREADING = 1 << 0,
    ANALYSIS_MEMORY_ACCESS = 1 << 1,
    ANALYSIS_UARCH = 1 << 2,
};

struct collector_options {
    enum collector_kind kind;
    uint32_t frequency_hz; /* 0 leaves it to the collector. */
    unsigned analyses;
    const char *events;       /* To sample besides the clock, as -e lists them. Or NULL. */
    uint32_t neighbour_count; /* Recorders that start beside this one, and share its limits. */
    bool is_system_wide;      /* Every process, and not the target alone. */
};

struct collector {
    const char *name;
    uint32_t frequency_hz;
    uint64_t period_ns;      /* The usual weight of a sample. */
    uint64_t drain_every_ns; /* Waiting longer risks losing samples. */
    uint64_t stack_copy_bytes;
    bool samples_kernel;
    bool has_late_mappings; /* It tells of one only before a sample, and not as it is made. */
    char *fallback_reason;  /* Why the better collector is not used, or NULL. Owned. */
    uint64_t helper_cpu_ns; /* Used outside the recorder's process; known after finish(). */
    bool sees_switches;     /* Otherwise it samples the states of threads. */

    /* Optional. The recording begins, and a command is about to start. */
    void (*start)(struct collector *collector);
    /* Returns early if there is much to drain. False if the target has no news for a poll. */
    bool (*wait)(struct collector *collector, uint64_t timeout_ns);
    /* Delivers every event up to `until_ns`, which must have passed before the call. */
    void (*drain)(struct collector *collector, uint64_t until_ns, const struct capture_sink *sink);
    /* Optional. After a drain, takes what the stacks of its samples needed. */
    void (*fit_copy)(struct collector *collector, struct stack_use use);
    /* Stops sampling, and delivers the rest. */
    void (*finish)(struct collector *collector, const struct capture_sink *sink);
    void (*destroy)(struct collector *collector);
};

/* Follows a target, with all its threads and children to come. A command must not have started yet.
 * Of running processes, the first drain gives a CAPTURE_THREAD_FOUND for each thread. */
struct error *collector_open(struct target *target, const struct collector_options *options,
                             struct collector **out);

static inline void collector_close(struct collector *collector)
{
    if (!collector)
        return;
    free(collector->fallback_reason);
    collector->destroy(collector);
}
