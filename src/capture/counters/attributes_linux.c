#include "capture/counters/attributes_linux.h"

#include <asm/perf_regs.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/units.h"
#include "capture/perf/perf_access_linux.h"
#include "capture/perf/perf_records_linux.h"
#include "capture/proc_linux.h"

static uint64_t extra_fields(const struct counter *counter)
{
    /* Asked for its period, a software event with a fixed one would sample every occurrence. */
    uint64_t fields = counter->period ? 0 : PERF_SAMPLE_PERIOD;
    if (counter->role == COUNTER_SAMPLES_GROUP)
        fields |= PERF_SAMPLE_READ;
    if (counter->has_address && (counter->is_exact || counter->precision))
        fields |= PERF_SAMPLE_ADDR;
    if (counter->has_latency && (counter->is_exact || counter->precision))
        fields |= PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC;
    /* Or the registers of a precise sample would be those of the later interrupt, but for rip. */
    return counter->precision ? fields | PERF_SAMPLE_REGS_INTR : fields;
}

struct perf_event_attr counter_attributes(const struct counter *counter, uint32_t stack_copy_bytes)
{
    struct perf_event_attr event =
        counter_is_sampled(counter)
            ? perf_records_sample_event(counter->period, stack_copy_bytes, !counter->skips_kernel)
            : perf_records_sample_event(0, 0, !counter->skips_kernel);
    event.type = counter->type;
    event.config = counter->config[0];
    event.config1 = counter->config[1];
    event.config2 = counter->config[2];
    event.exclude_user = counter->skips_user;
    event.exclude_hv = counter->skips_kernel; /* Some units refuse every filter. */
    event.disabled = !counter->follows;
    event.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_RUNNING;
    if (!counter_is_sampled(counter))
        return event;
    event.sample_type |= extra_fields(counter);
    event.precise_ip = counter->precision;
    event.sample_regs_intr = counter->precision ? 1U << PERF_REG_X86_SP : 0;
    if (!counter->period) {
        event.freq = 1;
        event.sample_freq = MIN(counter->frequency_hz,
                                proc_kernel_setting("perf_event_max_sample_rate", INT32_MAX));
    }
    return event;
}

static struct error *explain(const struct counter *counter, int failure)
{
    struct perf_event_attr clock = perf_records_sample_event(NS_PER_MS, 0, false);
    int general_failure = perf_access_probe(&clock);
    if (general_failure)
        return error_wrap(perf_access_explain(general_failure),
                          "%s needs perf_event, as ptrace samples only time", counter->name);
    if (failure == EACCES || failure == EPERM)
        return error_new(ERROR_DENIED,
                         "%s is not permitted to this user; an event that sees other threads or "
                         "the kernel needs 'sudo sysctl kernel.perf_event_paranoid=0'",
                         counter->name);
    const char *remedy = "the CPU or the hypervisor may lack it, or be unable to sample it. "
                         "'hotspur events' lists others, and '--analysis memory-access' needs no "
                         "counters";
    if (counter->least_precision)
        remedy = "it may not be that precise; without any 'p' it gets the best that is granted";
    else if (counter->role == COUNTER_SAMPLES_GROUP && failure == EINVAL)
        remedy = "reading a group at each sample needs Linux 6.12, so leave out the ':S'";
    else if (counter->follows && failure == EINVAL)
        remedy = "its group may need more counters than the CPU has, so split it";
    return error_new(ERROR_UNSUPPORTED, "the kernel refuses %s (%s); %s", counter->name,
                     strerror(failure), remedy);
}

/* Gives the descriptor, or -1 with errno set. */
static int open_most_precise(struct counter *counter, int leader)
{
    for (;; counter->precision--) {
        struct perf_event_attr event = counter_attributes(counter, 0);
        int descriptor = perf_access_open_member(&event, 0, -1, leader);
        if (descriptor >= 0 || counter->precision <= counter->least_precision)
            return descriptor;
    }
}

static struct error *probe_group(struct counter *counters, size_t count)
{
    CLEANUP(vec_release) VEC(int) opened = {0};
    struct error *error = NULL;
    for (struct counter *counter = counters; counter < counters + count && !error; counter++) {
        int descriptor = open_most_precise(counter, opened.count ? opened.items[0] : -1);
        if (descriptor < 0)
            error = explain(counter, errno);
        else
            VEC_PUSH(&opened, descriptor);
    }
    VEC_EACH(descriptor, &opened)
        close(*descriptor);
    return error;
}

struct error *counter_plan_probe(struct counter_plan *plan, size_t first)
{
    while (first < plan->counters.count) {
        size_t count = counter_plan_group_size(plan, first);
        TRY(probe_group(&plan->counters.items[first], count));
        first += count;
    }
    return NULL;
}
