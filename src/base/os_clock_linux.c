#include "base/os_clock.h"

#include <time.h>

#include "base/units.h"

static uint64_t read_clock_ns(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * NS_PER_S + (uint64_t)now.tv_nsec;
}

uint64_t os_clock_monotonic_ns(void)
{
    return read_clock_ns(CLOCK_MONOTONIC);
}

uint64_t os_clock_wall_ns(void)
{
    return read_clock_ns(CLOCK_REALTIME);
}
