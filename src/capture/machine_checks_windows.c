#include "capture/machine_checks.h"

#include "capture/windows/cpu_clock_windows.h"
#include "capture/windows/guard_windows.h"

static struct machine_check check_sampling(struct arena *arena)
{
    struct guard *guard = NULL;
    CLEANUP(error_cleanup) struct error *error = guard_start(&guard);
    guard_stop(guard);
    if (error)
        return (struct machine_check){"Sampling", CHECK_FAILED,
                                      arena_copy_string(arena, error_message(error)), NULL};
    return (struct machine_check){"Sampling", CHECK_OK,
                                  "threads are suspended briefly; no driver or privilege is needed",
                                  NULL};
}

static struct machine_check check_cpu_time(void)
{
    if (cpu_clock_open().lag_ns)
        return (struct machine_check){"CPU time", CHECK_LIMITED,
                                      "cycles are not counted, so it is known to 10 ms a thread",
                                      NULL};
    return (struct machine_check){"CPU time", CHECK_OK, "counted in cycles for each thread", NULL};
}

size_t machine_checks_run(struct arena *arena, const struct machine_check **out)
{
    const struct machine_check checks[] = {
        check_sampling(arena),
        check_cpu_time(),
        {"Hardware events", CHECK_LIMITED, "only Linux offers them without a driver",
         "--analysis memory-access finds memory hazards without them"},
    };
    *out = arena_copy(arena, checks, sizeof checks);
    return COUNT_OF(checks);
}
