#include "capture/perf/perf_access_linux.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/units.h"
#include "base/x86.h"
#include "capture/proc_linux.h"

#define SMALLEST_RING_BYTES (32 * KIB)
#define USUAL_RING_BYTES (4 * MIB)
#define LARGEST_RING_BYTES (32 * MIB)
#define ALL_RINGS_BYTES (256 * MIB)
#define LEAST_SHARE_BYTES (32 * MIB) /* Of that, for one of many recorders. */
#define SMALLEST_COPY_BYTES (2 * KIB)
#define LARGEST_COUNTER_COPY_BYTES (60 * KIB) /* More fields follow it in a record of 64 KiB. */
#define RECORD_OVERHEAD_BYTES 256
#define LONGEST_DRAIN_NS (24 * NS_PER_MS)

int perf_access_open_member(const struct perf_event_attr *event, uint32_t pid, int cpu, int leader)
{
    struct perf_event_attr copy = *event; /* The kernel may write to it. */
    return (int)syscall(SYS_perf_event_open, &copy, pid, cpu, leader, PERF_FLAG_FD_CLOEXEC);
}

int perf_access_open(const struct perf_event_attr *event, uint32_t pid, int cpu)
{
    return perf_access_open_member(event, pid, cpu, -1);
}

int perf_access_probe(const struct perf_event_attr *event)
{
    int descriptor = perf_access_open(event, 0, -1);
    if (descriptor < 0)
        return errno;
    close(descriptor);
    return 0;
}

struct error *perf_access_explain(int failure)
{
    bool is_denied = failure == EACCES || failure == EPERM;
    int64_t paranoid = proc_kernel_setting("perf_event_paranoid", 0);
    if (is_denied && paranoid > 2)
        return error_new(ERROR_DENIED,
                         "perf_event is refused, because kernel.perf_event_paranoid is %" PRId64
                         "; allow it with 'sudo sysctl kernel.perf_event_paranoid=2'",
                         paranoid);
    if ((is_denied || failure == ENOSYS) && proc_has_seccomp_filter())
        return error_new(ERROR_DENIED,
                         "perf_event is refused (%s), most likely by this process's seccomp "
                         "filter, since kernel.perf_event_paranoid allows it; start a container "
                         "with '--cap-add PERFMON' or '--security-opt seccomp=unconfined'",
                         strerror(failure));
    if (is_denied)
        return error_new(ERROR_DENIED,
                         "perf_event is refused (%s), although kernel.perf_event_paranoid allows "
                         "it; check the SELinux or AppArmor policy, or run with CAP_PERFMON",
                         strerror(failure));
    if (failure == EMFILE)
        return error_from_errno(failure, "cannot open perf_event twice for each CPU");
    return error_new(ERROR_UNSUPPORTED,
                     "perf_event does not work here (%s); it needs Linux 4.3 or later with "
                     "CONFIG_PERF_EVENTS, outside sandboxes such as gVisor",
                     strerror(failure));
}

static uint64_t lockable_bytes_per_cpu(uint32_t cpu_count, uint32_t sharer_count)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_MEMLOCK, &limit);
    if (geteuid() == 0 || limit.rlim_cur == RLIM_INFINITY)
        return UINT64_MAX;
    return (uint64_t)proc_kernel_setting("perf_event_mlock_kb", 0) * KIB / sharer_count +
           limit.rlim_cur / cpu_count;
}

/* A sample takes the whole requested copy in the ring. A smaller copy means more stitching, but a
 * ring that fills while the recorder waits for a CPU means loss: hold about 30 ms. */
static uint32_t fit_copy(uint64_t ring_bytes, uint32_t frequency_hz, uint64_t largest_bytes)
{
    uint64_t held_count = frequency_hz > 1000 ? (frequency_hz - 500) / 31 : 16;
    uint64_t copy_bytes = ring_bytes / held_count & ~UINT64_C(7);
    return (uint32_t)MIN(MAX(copy_bytes, SMALLEST_COPY_BYTES), largest_bytes);
}

static uint64_t fit_drain_ns(uint64_t ring_bytes, uint32_t copy_bytes, uint32_t frequency_hz)
{
    uint64_t held_ns = ring_bytes / (copy_bytes + RECORD_OVERHEAD_BYTES) * NS_PER_S / frequency_hz;
    return MIN(frequency_hz > 1000 ? held_ns / 4 : held_ns * 3 / 8, LONGEST_DRAIN_NS);
}

static void fit_plan(struct perf_plan *plan, uint64_t ring_bytes, uint32_t frequency_hz)
{
    plan->sample_ring_bytes = ring_bytes;
    plan->tracking_ring_bytes = MAX(ring_bytes / 16, SMALLEST_RING_BYTES / 2);
    plan->stack_copy_bytes = fit_copy(ring_bytes, frequency_hz, PERF_LARGEST_COPY_BYTES);
    plan->drain_every_ns = fit_drain_ns(ring_bytes, plan->stack_copy_bytes, frequency_hz);
    if (!plan->counter_rate_hz)
        return;
    plan->counter_copy_bytes =
        fit_copy(ring_bytes, plan->counter_rate_hz, LARGEST_COUNTER_COPY_BYTES);
    uint64_t drain_ns = fit_drain_ns(ring_bytes, plan->counter_copy_bytes, plan->counter_rate_hz);
    plan->drain_every_ns = MIN(plan->drain_every_ns, drain_ns);
}

bool perf_access_shrink(struct perf_plan *plan, uint32_t frequency_hz)
{
    if (plan->sample_ring_bytes <= SMALLEST_RING_BYTES)
        return false;
    fit_plan(plan, plan->sample_ring_bytes / 2, frequency_hz);
    return true;
}

static bool is_allowed(const struct perf_plan *plan)
{
    uint64_t lockable_bytes = lockable_bytes_per_cpu(plan->cpu_count, plan->sharer_count);
    uint64_t all_bytes = MAX(ALL_RINGS_BYTES / plan->sharer_count, LEAST_SHARE_BYTES);
    uint64_t large_count = plan->counter_rate_hz ? 2 : 1;
    return large_count * (plan->sample_ring_bytes + X86_PAGE_BYTES) + plan->tracking_ring_bytes +
               X86_PAGE_BYTES <=
           MIN(lockable_bytes, all_bytes / plan->cpu_count);
}

struct perf_plan perf_access_plan(uint32_t frequency_hz, uint32_t counter_rate_hz,
                                  uint32_t neighbour_count)
{
    struct perf_plan plan = {.cpu_count = (uint32_t)sysconf(_SC_NPROCESSORS_CONF),
                             .sharer_count = neighbour_count + 1,
                             .counter_rate_hz = counter_rate_hz};
    uint64_t ring_bytes = USUAL_RING_BYTES;
    while (ring_bytes < LARGEST_RING_BYTES && ring_bytes * 1000 < USUAL_RING_BYTES * frequency_hz)
        ring_bytes *= 2;
    fit_plan(&plan, ring_bytes, frequency_hz);

    while (!is_allowed(&plan) && perf_access_shrink(&plan, frequency_hz)) {
    }
    return plan;
}

void perf_access_widen_tracking(struct perf_plan *plan)
{
    struct perf_plan wider = *plan;
    for (; wider.tracking_ring_bytes <= wider.sample_ring_bytes / 2 && is_allowed(&wider);
         wider.tracking_ring_bytes *= 2)
        *plan = wider;
}
