/* collector_windows.c: a thread that wakes at the sampling rate, and the hand-over of what it
 * finds.
 */
#include "capture/collector.h"

#include <stdlib.h>

#include "base/hash.h"
#include "base/memory.h"
#include "base/os_clock.h"
#include "base/os_library.h"
#include "base/os_thread.h"
#include "base/units.h"
#include "capture/windows/family_windows.h"
#include "capture/windows/target_windows.h"

#define DRAIN_EVERY_NS (10 * NS_PER_MS)

enum {
    /* The system's timers tick no faster. */
    HIGHEST_FREQUENCY_HZ = 2000,
    TIMER_HIGH_RESOLUTION = 2, /* CREATE_WAITABLE_TIMER_HIGH_RESOLUTION, which MinGW lacks. */
};

struct windows_collector {
    struct collector base;
    HANDLE timer, stop_request;
    struct os_thread *thread;
    struct backlog due;
    struct os_monitor *monitor; /* Held for a whole tick, so a drain misses no earlier event. */
    struct family family;
    struct sampler sampler;
};

static struct windows_collector *own(struct collector *collector)
{
    return (struct windows_collector *)collector;
}

static void tick(struct windows_collector *collector)
{
    os_monitor_lock(collector->monitor);
    family_tick(&collector->family);
    os_monitor_unlock(collector->monitor);
}

/* False once it is to stop. */
static bool sleep_until(struct windows_collector *collector, uint64_t time_ns, uint64_t now_ns)
{
    LARGE_INTEGER relative = {.QuadPart = -(int64_t)((time_ns - now_ns) / NS_PER_FILE_TIME)};
    SetWaitableTimer(collector->timer, &relative, 0, NULL, NULL, FALSE);
    HANDLE reasons[] = {collector->stop_request, collector->timer};
    return WaitForMultipleObjects(COUNT_OF(reasons), reasons, FALSE, INFINITE) == WAIT_OBJECT_0 + 1;
}

static void run_ticks(void *context)
{
    struct windows_collector *collector = context;
    SetThreadPriority(GetCurrentThread(), THREAD_PRIORITY_TIME_CRITICAL);
    uint64_t period_ns = collector->base.period_ns, now_ns = os_clock_monotonic_ns();
    for (uint64_t due_ns = now_ns;; now_ns = os_clock_monotonic_ns()) {
        /* An uneven pace cannot fall in step with the program. A late tick still leaves it room. */
        due_ns = MAX(due_ns + period_ns * 3 / 4 + hash_u64(now_ns) % (period_ns / 2),
                     now_ns + period_ns / 8);
        if (!sleep_until(collector, due_ns, now_ns))
            return;
        tick(collector);
    }
}

static void start(struct collector *base)
{
    struct windows_collector *collector = own(base);
    os_monitor_lock(collector->monitor);
    family_start(&collector->family);
    os_monitor_unlock(collector->monitor);
}

static bool wait_for_news(struct collector *base, uint64_t timeout_ns)
{
    return target_wait_for_news(own(base)->family.target, timeout_ns);
}

static void drain(struct collector *base, uint64_t until_ns, const struct capture_sink *sink)
{
    struct windows_collector *collector = own(base);
    struct sampler *sampler = &collector->sampler;
    os_monitor_lock(collector->monitor);
    if (collector->family.searched_ns < until_ns)
        family_search(&collector->family);
    backlog_take(&sampler->backlog, until_ns, &collector->due);
    if (sampler->lost_count && sampler->lost_since_ns <= until_ns) {
        backlog_add(&collector->due,
                    &(struct capture_event){CAPTURE_LOST_SAMPLES, .time_ns = until_ns,
                                            .lost = {sampler->lost_since_ns, sampler->lost_count}});
        sampler->lost_count = 0;
    }
    os_monitor_unlock(collector->monitor);
    backlog_deliver(&collector->due, sink);
}

static void stop_ticks(struct windows_collector *collector)
{
    SetEvent(collector->stop_request);
    os_thread_join(TAKE(collector->thread));
}

static void finish(struct collector *base, const struct capture_sink *sink)
{
    struct windows_collector *collector = own(base);
    stop_ticks(collector);
    family_finish(&collector->family);
    drain(base, os_clock_monotonic_ns(), sink);
}

static void destroy(struct collector *base)
{
    struct windows_collector *collector = own(base);
    stop_ticks(collector);
    guard_stop(collector->sampler.guard);
    family_release(&collector->family);
    backlog_release(&collector->sampler.backlog);
    backlog_release(&collector->due);
    vec_release(&collector->sampler.calls.listed);
    os_monitor_destroy(collector->monitor);
    os_handle_close(collector->timer);
    os_handle_close(collector->stop_request);
    free(collector);
}

/* Before Windows 10 1803 a timer is only as fine as the system's clock, until the program ends. */
static HANDLE create_timer(void)
{
    HANDLE timer = CreateWaitableTimerExW(NULL, NULL, TIMER_HIGH_RESOLUTION, TIMER_ALL_ACCESS);
    if (timer)
        return timer;
    struct os_library *multimedia = os_library_load("winmm.dll");
    UINT(WINAPI * begin_period)
    (UINT) = multimedia ? os_library_function(multimedia, "timeBeginPeriod") : NULL;
    if (begin_period)
        begin_period(1);
    return CreateWaitableTimerW(NULL, FALSE, NULL);
}

static struct error *check_options(const struct collector_options *options)
{
    const char *option = options->events                      ? "--event"
                         : options->analyses & ANALYSIS_UARCH ? "--analysis uarch"
                                                              : NULL;
    if (option)
        return error_new(ERROR_UNSUPPORTED,
                         "%s needs hardware events, which only Linux offers without a driver; "
                         "leave it out, or try --analysis memory-access",
                         option);
    if (options->is_system_wide)
        return error_new(ERROR_UNSUPPORTED,
                         "only Linux offers --system; name the processes with --pid");
    if (options->kind != COLLECTOR_AUTO)
        return error_new(ERROR_UNSUPPORTED,
                         "only Linux offers that collector; leave --collector out");
    if (options->frequency_hz > HIGHEST_FREQUENCY_HZ)
        return error_new(ERROR_UNSUPPORTED,
                         "Windows' timers reach at most %d Hz; choose a lower --frequency",
                         HIGHEST_FREQUENCY_HZ);
    return NULL;
}

static struct error *prepare(struct windows_collector *collector)
{
    collector->timer = create_timer();
    collector->stop_request = CreateEventW(NULL, TRUE, FALSE, NULL);
    if (!collector->timer || !collector->stop_request)
        return os_error(GetLastError(), "cannot make a timer");
    TRY(guard_start(&collector->sampler.guard));
    return os_thread_start(run_ticks, collector, &collector->thread);
}

struct error *collector_open(struct target *target, const struct collector_options *options,
                             struct collector **out)
{
    TRY(check_options(options));
    struct windows_collector *collector = MEMORY_NEW(struct windows_collector);
    uint32_t frequency_hz =
        options->frequency_hz ? options->frequency_hz : COLLECTOR_USUAL_FREQUENCY_HZ;
    collector->base = (struct collector){
        .name = "windows",
        .frequency_hz = frequency_hz,
        .period_ns = NS_PER_S / frequency_hz,
        .drain_every_ns = DRAIN_EVERY_NS,
        .stack_copy_bytes = SNAPSHOT_STACK_BYTES,
        .samples_kernel = true, /* Its time goes to the system call. */
        .start = start,
        .wait = wait_for_news,
        .drain = drain,
        .finish = finish,
        .destroy = destroy,
    };
    collector->family = (struct family){.target = target, .sampler = &collector->sampler};
    collector->monitor = os_monitor_create();
    collector->sampler.period_ns = collector->base.period_ns;
    collector->sampler.wants_waits = options->analyses & ANALYSIS_THREADING;
    collector->sampler.clock = cpu_clock_open();
    collector->sampler.calls = system_calls_list();
    struct error *error = prepare(collector);
    if (error)
        destroy(&collector->base);
    else
        *out = &collector->base;
    return error;
}
