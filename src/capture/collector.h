/* collector.h: the interface of every source of samples. Threads: one. */
#pragma once

#include "capture/event.h"
#include "capture/target.h"

struct collector {
    const char *name;
    uint64_t period_ns;      /* The usual weight of a sample. */
    uint64_t drain_every_ns; /* Waiting longer risks losing samples. */
    uint64_t stack_copy_bytes;
    bool samples_kernel;

    /* Returns early if there is much to drain. False if the target has no news for a poll. */
    bool (*wait)(struct collector *collector, uint64_t timeout_ns);
    /* Delivers every event up to `until_ns`, which must have passed before the call. */
    void (*drain)(struct collector *collector, uint64_t until_ns, const struct capture_sink *sink);
    /* Stops sampling, and delivers the rest. */
    void (*finish)(struct collector *collector, const struct capture_sink *sink);
    void (*destroy)(struct collector *collector);
};

/* Follows a target that has not started yet, with all its threads and children to come. */
struct error *collector_open(const struct target *target, uint32_t frequency_hz,
                             struct collector **out);

static inline void collector_close(struct collector *collector)
{
    if (collector)
        collector->destroy(collector);
}
