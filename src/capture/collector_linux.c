/* collector_linux.c: chooses between the perf_event and ptrace collectors. */
#include "capture/collector.h"

#include "base/memory.h"
#include "capture/perf/perf_collector_linux.h"
#include "capture/ptrace/collector_linux.h"

/* The option that only perf_event can serve, or NULL. */
static const char *option_needing_perf(const struct collector_options *options)
{
    if (options->is_system_wide)
        return "--system";
    if (options->analyses & ANALYSIS_UARCH)
        return "--analysis uarch";
    return options->events ? "--event" : NULL;
}

struct error *collector_open(struct target *target, const struct collector_options *options,
                             struct collector **out)
{
    const char *needs_perf = option_needing_perf(options);
    if (options->kind == COLLECTOR_PTRACE && needs_perf)
        return error_new(ERROR_USAGE,
                         "%s needs perf_event; leave out either it or --collector ptrace",
                         needs_perf);
    if (options->kind == COLLECTOR_PTRACE)
        return ptrace_collector_open(target, options, out);

    CLEANUP(error_cleanup) struct error *refusal = perf_collector_open(target, options, out);
    if (!refusal || options->kind == COLLECTOR_PERF || needs_perf)
        return TAKE(refusal);
    TRY_CONTEXT(ptrace_collector_open(target, options, out), "%s.\nThe other collector fails too",
                error_message(refusal));
    (*out)->fallback_reason = memory_copy_string(error_message(refusal));
    return NULL;
}
