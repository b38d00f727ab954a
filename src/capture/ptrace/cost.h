/* cost.h: measures what a short piece of the tracer's own work costs. */
#pragma once

#include "base/os_clock.h"
#include "capture/machine.h"

struct cost {
    uint64_t cpu_ns, wall_ns;
};

static inline struct cost cost_start(void)
{
    return (struct cost){machine_own_cpu_ns(), os_clock_monotonic_ns()};
}

/* CPU time; or wall time, where the CPU clock moves only in ticks. */
static inline uint64_t cost_since_ns(struct cost start)
{
    uint64_t cpu_ns = machine_own_cpu_ns() - start.cpu_ns;
    uint64_t wall_ns = os_clock_monotonic_ns() - start.wall_ns;
    return cpu_ns && cpu_ns < wall_ns ? cpu_ns : wall_ns;
}
