/* cpu_clock_windows.h: the CPU time of other threads. */
#pragma once

#include "base/os_windows.h"

struct cpu_clock {
    /* How far a reading may be behind. 0 if cycles are counted; Wine has only the timer's ticks. */
    uint64_t lag_ns;
    uint64_t origin_ticks, origin_ns;
};

struct cpu_clock cpu_clock_open(void);

/* In the clock's own unit. 0 if it cannot be read. */
uint64_t cpu_clock_read(const struct cpu_clock *clock, HANDLE thread);
uint64_t cpu_clock_to_ns(const struct cpu_clock *clock, uint64_t reading);
