/* itt_time.c: timestamps, and the clocks that a program brings of its own. */
#include "agent/heap.h"
#include "agent/itt.h"
#include "agent/os.h"
#include "base/units.h"

#define ITT_TIMESTAMP_NONE UINT64_MAX

static struct itt_clock *_Atomic clocks;

/* ITT takes a clock's base for its reading at the moment that it is asked for. */
static void synchronise(struct itt_clock *clock)
{
    if (clock->describe)
        clock->describe(&clock->info, clock->context);
    clock->base_ns = os_now_ns();
}

static struct itt_clock *clock_domain_create(void (*describe)(struct itt_clock_info *, void *),
                                             void *context)
{
    struct itt_clock *clock = heap_alloc(sizeof *clock);
    if (!clock)
        return NULL;
    *clock = (struct itt_clock){.describe = describe, .context = context};
    synchronise(clock);
    os_lock();
    clock->next = clocks;
    clocks = clock;
    os_unlock();
    return clock;
}

static void clock_domain_reset(void)
{
    for (struct itt_clock *clock = clocks; clock; clock = clock->next)
        synchronise(clock);
}

uint64_t itt_stated_ns(const struct itt_clock *clock, uint64_t timestamp)
{
    if (timestamp == ITT_TIMESTAMP_NONE)
        return 0;
    if (!clock)
        return timestamp;
    uint64_t frequency_hz = clock->info.frequency_hz;
    if (!frequency_hz)
        return 0;
    __int128 ticks = (int64_t)(timestamp - clock->info.base_ticks);
    __int128 time_ns = clock->base_ns + ticks * NS_PER_S / frequency_hz;
    return time_ns < 1 ? 1 : time_ns > INT64_MAX ? INT64_MAX : (uint64_t)time_ns;
}

const struct itt_function itt_time_functions[] = {
    {"get_timestamp", os_now_ns},
    ITT_FUNCTION(clock_domain_create),
    ITT_FUNCTION(clock_domain_reset),
    {0},
};
