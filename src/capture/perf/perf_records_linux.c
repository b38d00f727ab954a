#include "capture/perf/perf_records_linux.h"

#include <time.h>

/* All but the segment registers. */
#define REGISTER_MASK UINT64_C(0xff03ff)

static struct perf_event_attr software_event(uint64_t config)
{
    return (struct perf_event_attr){
        .size = sizeof(struct perf_event_attr),
        .type = PERF_TYPE_SOFTWARE,
        .config = config,
        .sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
        .sample_id_all = 1,
        .disabled = 1,
        .inherit = 1,
        .exclude_kernel = 1,
        .exclude_hv = 1,
        .use_clockid = 1,
        .clockid = CLOCK_MONOTONIC,
    };
}

struct perf_event_attr perf_records_sample_event(uint64_t period_ns, uint32_t stack_copy_bytes,
                                                 bool samples_kernel)
{
    struct perf_event_attr event = software_event(PERF_COUNT_SW_CPU_CLOCK);
    event.sample_period = period_ns;
    event.sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
    event.sample_regs_user = REGISTER_MASK;
    event.sample_stack_user = stack_copy_bytes;
    if (samples_kernel) {
        event.sample_type |= PERF_SAMPLE_CALLCHAIN;
        event.exclude_kernel = 0;
        event.exclude_callchain_user = 1;
    }
    return event;
}

struct perf_event_attr perf_records_tracking_event(void)
{
    struct perf_event_attr event = software_event(PERF_COUNT_SW_DUMMY);
    event.mmap = event.mmap2 = 1;
    event.comm = event.comm_exec = 1;
    event.task = 1;
    event.context_switch = 1;
    return event;
}

struct perf_event_attr perf_records_ring_event(uint32_t wake_bytes)
{
    struct perf_event_attr event = software_event(PERF_COUNT_SW_DUMMY);
    event.inherit = 0;
    event.watermark = 1;
    event.wakeup_watermark = wake_bytes;
    return event;
}

struct perf_layout perf_records_layout(const struct perf_event_attr *event)
{
    return (struct perf_layout){.fields = event->sample_type,
                                .read_options = event->read_format,
                                .branch_options = event->branch_sample_type,
                                .register_mask = event->sample_regs_user,
                                .has_identity = event->sample_id_all};
}
