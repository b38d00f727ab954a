/* clock.h: the monotonic time, at the cost of reading the time-stamp counter.
 *
 * Each thread extrapolates from its own last reading of the system's clock, and only for a moment.
 * So a counter that jumps, as between CPUs that are out of step, leaves that window; the next
 * reading exposes it, and from then on the process uses the system's clock alone. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A zeroed one is ready. */
struct clock {
    uint64_t base_ticks, base_ns;
    uint64_t window_ticks;
    uint64_t tick_ns; /* With 32 bits of fraction. */
};

/* Call before any other function. */
void clock_start(void);
bool clock_distrusts_counter(void);

/* False if the window has passed. */
static inline bool clock_extrapolate(const struct clock *clock, uint64_t *ns_out)
{
    uint64_t ticks = __builtin_ia32_rdtsc() - clock->base_ticks;
    *ns_out = clock->base_ns + (ticks * clock->tick_ns >> 32);
    return ticks < clock->window_ticks;
}

/* Reads the system's clock, and opens a new window if it can. */
uint64_t clock_renew(struct clock *clock);
