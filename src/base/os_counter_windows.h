/* os_counter_windows.h: the monotonic clock, which is the same in every process. The agent links
 * nothing of ours, so it is inline. */
#pragma once

#include <windows.h>

#include "base/units.h"

static inline uint64_t os_counter_ns(void)
{
    LARGE_INTEGER count, frequency;
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&frequency);
    uint64_t ticks = (uint64_t)count.QuadPart, hz = (uint64_t)frequency.QuadPart;
    return ticks / hz * NS_PER_S + ticks % hz * NS_PER_S / hz;
}
