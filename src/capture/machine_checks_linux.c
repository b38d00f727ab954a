#include "capture/machine_checks.h"

#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/os_file.h"
#include "base/units.h"
#include "capture/counters/catalog.h"
#include "capture/live_process.h"
#include "capture/perf/perf_access_linux.h"
#include "capture/perf/perf_records_linux.h"
#include "capture/proc_linux.h"
#include "capture/ptrace/access_linux.h"

enum {
    CHECKS_WITHOUT_PERF = 3,
};

static struct machine_check check_sampling(struct arena *arena)
{
    struct perf_event_attr event = perf_records_sample_event(NS_PER_MS, 0, false);
    int failure = perf_access_probe(&event);
    if (failure) {
        CLEANUP(error_cleanup) struct error *error = perf_access_explain(failure);
        return (struct machine_check){"Sampling",
                                      ptrace_access_probe() ? CHECK_FAILED : CHECK_LIMITED,
                                      arena_copy_string(arena, error_message(error)), NULL};
    }
    const char *finding = arena_printf(
        arena, "perf_event works (kernel.perf_event_paranoid is %" PRId64 "), up to %" PRId64 " Hz",
        proc_kernel_setting("perf_event_paranoid", 0),
        proc_kernel_setting("perf_event_max_sample_rate", 0));
    return (struct machine_check){"Sampling", CHECK_OK, finding, NULL};
}

static struct machine_check check_ptrace(struct arena *arena)
{
    int failure = ptrace_access_probe();
    if (failure) {
        CLEANUP(error_cleanup) struct error *error = ptrace_access_explain(failure, 0, 0);
        bool is_needed = check_sampling(arena).outcome != CHECK_OK;
        return (struct machine_check){"Second collector", is_needed ? CHECK_FAILED : CHECK_LIMITED,
                                      arena_copy_string(arena, error_message(error)), NULL};
    }
    if (geteuid() != 0 && proc_kernel_setting("yama/ptrace_scope", 0) > 0)
        return (struct machine_check){
            "Second collector", CHECK_LIMITED,
            "ptrace works for commands, but not with --pid; record uses it where perf_event fails",
            "sudo sysctl kernel.yama.ptrace_scope=0"};
    return (struct machine_check){"Second collector", CHECK_OK,
                                  "ptrace works; record uses it where perf_event fails", NULL};
}

static bool kernel_has_names(void)
{
    CLEANUP(text_release) struct text start = {0};
    /* The limit ends the read after the first lines, which is all that is needed. */
    error_destroy(os_file_read("/proc/kallsyms", 64 * KIB, &start));
    return strstr(text_string(&start), "\nffff") != NULL;
}

static struct machine_check check_kernel_frames(struct arena *arena)
{
    (void)arena;
    struct perf_event_attr event = perf_records_sample_event(NS_PER_MS, 0, true);
    if (perf_access_probe(&event) != 0)
        return (struct machine_check){
            "Kernel frames", CHECK_LIMITED, "not allowed, so kernel time is one row, [kernel]",
            "sudo sysctl kernel.perf_event_paranoid=1 kernel.kptr_restrict=0"};
    if (!kernel_has_names())
        return (struct machine_check){"Kernel frames", CHECK_LIMITED,
                                      "allowed, but /proc/kallsyms hides their names",
                                      "sudo sysctl kernel.kptr_restrict=0"};
    return (struct machine_check){"Kernel frames", CHECK_OK, "allowed, with names", NULL};
}

static struct machine_check check_buffers(struct arena *arena)
{
    struct perf_plan plan = perf_access_plan(COLLECTOR_USUAL_FREQUENCY_HZ, 0, 0);
    const char *finding =
        arena_printf(arena, "%" PRIu64 " KiB for each CPU, and %" PRIu64 " KiB of stack a sample",
                     plan.sample_ring_bytes / KIB, (plan.stack_copy_bytes + KIB / 2) / KIB);
    if (plan.stack_copy_bytes == PERF_LARGEST_COPY_BYTES)
        return (struct machine_check){"Buffers", CHECK_OK, finding, NULL};
    return (struct machine_check){
        "Buffers", CHECK_LIMITED, finding,
        "raise 'ulimit -l', or: sudo sysctl kernel.perf_event_mlock_kb=4608"};
}

static bool can_read_child(void)
{
    static const char marker = 1;
    pid_t child = fork();
    if (child == 0) {
        pause();
        _exit(0);
    }
    if (child < 0)
        return false;
    char copy = 0;
    live_process_read((uint32_t)child, (uintptr_t)&marker, &copy, sizeof copy);
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    return copy == marker;
}

static struct machine_check check_deep_stacks(struct arena *arena)
{
    if (can_read_child())
        return (struct machine_check){"Deep stacks", CHECK_OK, "finished from the target's memory",
                                      NULL};
    const char *finding =
        "the target's memory cannot be read, so stacks deeper than the copy break";
    int64_t scope = proc_kernel_setting("yama/ptrace_scope", 0);
    const char *remedy =
        scope > 1 ? arena_printf(
                        arena, "sudo sysctl kernel.yama.ptrace_scope=1 (it is %" PRId64 ")", scope)
                  : "allow process_vm_readv; for a container, '--cap-add SYS_PTRACE'";
    return (struct machine_check){"Deep stacks", CHECK_LIMITED, finding, remedy};
}

static struct machine_check check_counters(struct arena *arena)
{
    struct collector_options asked = {.frequency_hz = COLLECTOR_USUAL_FREQUENCY_HZ,
                                      .events = "cycles"};
    CLEANUP(counter_plan_release) struct counter_plan cycles = {0};
    CLEANUP(error_cleanup) struct error *refusal = catalog_plan(&asked, true, &cycles);
    if (refusal)
        return (struct machine_check){
            "Hardware counters", CHECK_OK,
            "none, as in most virtual machines; sampling and --analysis memory-access need none",
            NULL};

    asked = (struct collector_options){.frequency_hz = COLLECTOR_USUAL_FREQUENCY_HZ,
                                       .analyses = ANALYSIS_UARCH};
    CLEANUP(counter_plan_release) struct counter_plan uarch = {0};
    error_destroy(catalog_plan(&asked, true, &uarch));
    const char *finding = arena_printf(
        arena, "cycles are %s; --analysis uarch uses %zu counters%s%s",
        counter_is_precise(cycles.counters.items) ? "precise" : "skidding", uarch.counters.count,
        uarch.notes.count ? ". " : "", uarch.notes.count ? uarch.notes.items[0] : "");
    return (struct machine_check){"Hardware counters", uarch.notes.count ? CHECK_LIMITED : CHECK_OK,
                                  finding, NULL};
}

size_t machine_checks_run(struct arena *arena, const struct machine_check **out)
{
    static struct machine_check (*const checks[])(struct arena *) = {
        check_sampling,      check_ptrace,  check_deep_stacks,
        check_kernel_frames, check_buffers, check_counters};
    struct machine_check *results = ARENA_ARRAY(arena, struct machine_check, COUNT_OF(checks));
    *out = results;
    size_t count = 0;
    /* Without perf_event, the later checks would only repeat its refusal. */
    while (count < COUNT_OF(checks) &&
           (count < CHECKS_WITHOUT_PERF || results[0].outcome == CHECK_OK)) {
        results[count] = checks[count](arena);
        count++;
    }
    return count;
}
