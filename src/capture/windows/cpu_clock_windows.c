#include "capture/windows/cpu_clock_windows.h"

#include "base/os_clock.h"
#include "base/units.h"

#define TIMER_TICK_NS (10 * NS_PER_MS)

struct cpu_clock cpu_clock_open(void)
{
    ULONG64 cycles = 0;
    bool counts_cycles = QueryThreadCycleTime(GetCurrentThread(), &cycles) && cycles;
    return (struct cpu_clock){counts_cycles ? 0 : TIMER_TICK_NS, __builtin_ia32_rdtsc(),
                              os_clock_monotonic_ns()};
}

uint64_t cpu_clock_read(const struct cpu_clock *clock, HANDLE thread)
{
    ULONG64 cycles = 0;
    if (!clock->lag_ns)
        return QueryThreadCycleTime(thread, &cycles) ? cycles : 0;
    FILETIME created, exited, system, user;
    if (!GetThreadTimes(thread, &created, &exited, &system, &user))
        return 0;
    return os_file_time_ns(system) + os_file_time_ns(user);
}

/* On x86-64 the cycles are those of the time-stamp counter, whose rate is constant. Nothing states
 * it, so it is measured over the whole recording. */
uint64_t cpu_clock_to_ns(const struct cpu_clock *clock, uint64_t reading)
{
    if (clock->lag_ns || !reading)
        return reading;
    double passed_ticks = (double)(__builtin_ia32_rdtsc() - clock->origin_ticks);
    double passed_ns = (double)(os_clock_monotonic_ns() - clock->origin_ns);
    return (uint64_t)((double)reading * passed_ns / passed_ticks);
}
