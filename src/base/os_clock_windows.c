#include "base/os_clock.h"

#include "base/os_counter_windows.h"
#include "base/os_windows.h"

uint64_t os_clock_monotonic_ns(void)
{
    return os_counter_ns();
}

uint64_t os_clock_wall_ns(void)
{
    FILETIME now;
    GetSystemTimePreciseAsFileTime(&now);
    return os_wall_time_ns(now);
}
