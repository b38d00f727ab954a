#include "agent/clock.h"

#include "agent/os.h"
#include "base/units.h"

enum {
    /* At most 4 ms, which the time in a short record can span. */
    WINDOW_TICKS = 1 << 20,
    /* A reading that takes longer was interrupted, and pairs the two clocks badly. */
    READING_LIMIT_TICKS = 1000,
    START_ATTEMPTS = 8,
};
#define FASTEST_TICK_NS 0.05
#define SLOWEST_TICK_NS 4.0
#define FIXED_POINT_ONE 4294967296.0
/* The rate is known to about one part in 10,000 after this long. */
#define CALIBRATION_NS NS_PER_MS
/* The clocks may differ by this, and by this share of the time passed, which NTP can slew. */
#define TOLERANCE_NS 2000.0
#define TOLERANCE_SHARE 0.002

struct reading {
    uint64_t ticks, ns;
};

static struct reading origin;
static atomic_bool distrusts_counter;

static uint64_t ordered_ticks(void)
{
    __builtin_ia32_lfence();
    return __builtin_ia32_rdtsc();
}

/* Gives a time in any case, and says whether the ticks match it closely. */
static bool read_both(struct reading *out)
{
    uint64_t before = ordered_ticks();
    out->ns = os_now_ns();
    uint64_t spent = ordered_ticks() - before;
    out->ticks = before + spent / 2;
    return spent < READING_LIMIT_TICKS;
}

void clock_start(void)
{
    for (int attempt = 0; attempt < START_ATTEMPTS; attempt++) {
        if (read_both(&origin))
            return;
    }
    origin = (struct reading){0};
}

bool clock_distrusts_counter(void)
{
    return atomic_load_explicit(&distrusts_counter, memory_order_relaxed);
}

static bool agrees(const struct clock *clock, struct reading now)
{
    double passed_ns = (double)(now.ns - clock->base_ns);
    double counted_ns =
        (double)(int64_t)(now.ticks - clock->base_ticks) * (double)clock->tick_ns / FIXED_POINT_ONE;
    return __builtin_fabs(counted_ns - passed_ns) < TOLERANCE_NS + TOLERANCE_SHARE * passed_ns;
}

uint64_t clock_renew(struct clock *clock)
{
    clock->window_ticks = 0;
    if (!origin.ns || clock_distrusts_counter())
        return os_now_ns();
    struct reading now;
    if (!read_both(&now) || now.ns - origin.ns < CALIBRATION_NS)
        return now.ns;

    double tick_ns = (double)(now.ns - origin.ns) / (double)(now.ticks - origin.ticks);
    if (tick_ns < FASTEST_TICK_NS || tick_ns > SLOWEST_TICK_NS ||
        (clock->tick_ns && !agrees(clock, now)))
        distrusts_counter = true;
    else
        *clock =
            (struct clock){now.ticks, now.ns, WINDOW_TICKS, (uint64_t)(tick_ns * FIXED_POINT_ONE)};
    return now.ns;
}
