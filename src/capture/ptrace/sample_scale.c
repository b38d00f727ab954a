#include "capture/ptrace/sample_scale.h"

#include "base/cleanup.h"
#include "base/units.h"

enum {
    CORRECTION_SAMPLES = 16, /* A difference from the account is spread over about so many. */
    ADVANCE_PERIODS = 3,     /* Weights may run so far ahead of the account. */
    NEGLIGIBLE_PART = 32,
};
/* System time is counted in ticks, and given in steps of this size. */
#define ACCOUNT_STEP_NS (10 * NS_PER_MS)
#define HEAVIEST_NS (64 * NS_PER_MS)
#define REPORT_EVERY_NS (20 * NS_PER_MS)
/* Longer than a look of ours keeps a thread from its CPU. */
#define QUEUED_NS (200 * NS_PER_US)

static uint64_t minus(uint64_t a, uint64_t b)
{
    return a > b ? a - b : 0;
}

struct sample_scale sample_scale_start(uint64_t period_ns, uint64_t now_ns,
                                       const struct thread_times *times)
{
    return (struct sample_scale){.period_ns = period_ns,
                                 .looked_ns = now_ns,
                                 .looked = *times,
                                 .weighed_ns = minus(times->cpu_ns, times->system_ns),
                                 .kernel_ns = times->system_ns,
                                 .reported_cpu_ns = times->cpu_ns,
                                 .reported_system_ns = times->system_ns};
}

void sample_scale_pass(struct sample_scale *scale, uint64_t now_ns,
                       const struct thread_times *times)
{
    scale->looked_ns = now_ns;
    scale->looked = *times;
}

static uint64_t queued_ns(const struct sample_scale *scale, const struct thread_times *times)
{
    return minus(times->ready_ns, scale->looked.ready_ns);
}

static uint64_t span_ns(const struct sample_scale *scale, uint64_t now_ns,
                        const struct thread_times *times)
{
    uint64_t elapsed_ns = now_ns - scale->looked_ns;
    uint64_t used_ns = MIN(minus(times->cpu_ns, scale->looked.cpu_ns), elapsed_ns);
    uint64_t allowed_ns =
        minus(times->cpu_ns + ADVANCE_PERIODS * scale->period_ns, scale->weighed_ns);
    uint64_t limit_ns = MIN(allowed_ns, MAX(HEAVIEST_NS, 2 * scale->period_ns));
    return MIN(MAX(minus(elapsed_ns, queued_ns(scale, times)), used_ns), limit_ns);
}

/* Our own count is finer, but a stop that is asked for in user code may come at the next system
 * call. So it holds only as far as the system's account leaves room for doubt. */
static void bound_kernel_time(struct sample_scale *scale, const struct thread_times *times)
{
    scale->kernel_ns = MAX(scale->kernel_ns, minus(times->system_ns, 2 * ACCOUNT_STEP_NS));
    scale->kernel_ns = MIN(scale->kernel_ns, times->system_ns + ACCOUNT_STEP_NS);
}

uint64_t sample_scale_weigh(struct sample_scale *scale, uint64_t now_ns,
                            const struct thread_times *times)
{
    uint64_t own_ns = span_ns(scale, now_ns, times);
    scale->carried_ns += own_ns;
    if (own_ns < scale->period_ns / NEGLIGIBLE_PART ||
        (scale->surplus_ns > ADVANCE_PERIODS * scale->period_ns &&
         scale->carried_ns < scale->period_ns))
        return 0;
    int64_t span = (int64_t)scale->carried_ns;
    scale->carried_ns = 0;
    bound_kernel_time(scale, times);
    int64_t owed_ns =
        (int64_t)(times->cpu_ns - scale->kernel_ns - scale->weighed_ns - scale->forgone_ns) - span;
    /* Much time without samples was spent in code that later samples say nothing about. */
    int64_t limit_ns = (int64_t)(CORRECTION_SAMPLES * scale->period_ns);
    scale->forgone_ns += (uint64_t)MAX(owed_ns - limit_ns, 0);
    owed_ns = MIN(owed_ns, limit_ns);
    /* More than half the limit is no chance: on a busy machine, we get to look when it sleeps. */
    int64_t correction_ns = owed_ns / CORRECTION_SAMPLES + MAX(owed_ns - limit_ns / 2, 0) / 2;
    uint64_t weight_ns = (uint64_t)(span + MAX(correction_ns, -span / 2));
    scale->weighed_ns += weight_ns;
    scale->surplus_ns = minus(scale->surplus_ns + scale->period_ns, weight_ns);
    return weight_ns;
}

/* A thread that had to queue was not running in its call: calls are where threads lose their CPU.
 */
static bool was_held_up(const struct sample_scale *scale, const struct thread_times *times,
                        bool is_in_call)
{
    return is_in_call && queued_ns(scale, times) >= QUEUED_NS;
}

bool sample_scale_doubts_kernel(const struct sample_scale *scale, uint64_t now_ns,
                                const struct thread_times *times, bool is_in_call)
{
    uint64_t span = span_ns(scale, now_ns, times);
    bool ran_throughout = !was_held_up(scale, times, is_in_call) &&
                          minus(times->cpu_ns, scale->looked.cpu_ns) + QUEUED_NS >= span;
    return ran_throughout && scale->kernel_ns + span > times->system_ns + ACCOUNT_STEP_NS;
}

uint64_t sample_scale_count_kernel(struct sample_scale *scale, uint64_t now_ns,
                                   const struct thread_times *times, bool is_in_call)
{
    uint64_t span = span_ns(scale, now_ns, times);
    if (!was_held_up(scale, times, is_in_call))
        scale->kernel_ns += span;
    return (span + scale->period_ns * 3 / 4) / scale->period_ns;
}

bool sample_scale_report(struct sample_scale *scale, const struct thread_times *times,
                         bool is_final, struct capture_cpu_time *out)
{
    uint64_t cpu_ns = minus(times->cpu_ns, scale->reported_cpu_ns);
    if (cpu_ns < REPORT_EVERY_NS && !is_final)
        return false;
    bound_kernel_time(scale, times);
    uint64_t system_ns = minus(MAX(times->system_ns, scale->kernel_ns), scale->reported_system_ns);
    scale->reported_cpu_ns += cpu_ns;
    scale->reported_system_ns += system_ns;
    *out =
        (struct capture_cpu_time){.cpu_ns = cpu_ns, .system_ns = system_ns, .is_final = is_final};
    return true;
}
