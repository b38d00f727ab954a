#include "capture/counters/catalog.h"

#include "base/units.h"
#include "capture/counters/attributes_linux.h"
#include "capture/counters/core_table.h"
#include "capture/counters/generic_linux.h"
#include "capture/counters/libpfm_linux.h"
#include "capture/counters/uarch_linux.h"
#include "capture/perf/perf_access_linux.h"
#include "capture/perf/perf_records_linux.h"

struct lister {
    void (*visit)(void *context, const struct catalog_entry *entry);
    void *context;
    struct arena *arena;
};

static void list(const struct lister *lister, const char *name, const char *source,
                 const char *help)
{
    lister->visit(lister->context, &(struct catalog_entry){name, source, help});
}

static void list_from_libpfm(void *lister, const char *name, const char *help)
{
    list(lister, name, "libpfm4", help);
}

static const char *name_in(const struct lister *lister, const struct pmu *core, const char *name)
{
    return core->cpus ? arena_printf(lister->arena, "%s/%s/", core->name, name) : name;
}

static void list_core(const struct lister *lister, const struct pmus *pmus, const struct pmu *core)
{
    for (const char **name = pmu_event_names(core, lister->arena); *name; name++) {
        if (!generic_event_find(*name))
            list(lister, name_in(lister, core, *name), "sysfs",
                 pmu_event_terms(core, *name, lister->arena));
    }
    const struct core_kind *kind = core_table_find(pmus, core);
    for (const struct core_event *at = kind ? kind->top_down : NULL; at && at->name; at++)
        list(lister, name_in(lister, core, at->name), "table", kind->name);
    for (const struct core_event *at = kind ? kind->hazards : NULL; at && at->name; at++)
        list(lister, name_in(lister, core, at->name), "table", kind->name);
}

struct error *catalog_list(void (*visit)(void *context, const struct catalog_entry *entry),
                           void *context)
{
    CLEANUP(arena_release) struct arena arena = {0};
    struct lister lister = {visit, context, &arena};
    struct pmus pmus = pmus_read(&arena);
    for (const struct generic_event *event = generic_events; event->name; event++) {
        bool is_software = event->type == PERF_TYPE_SOFTWARE;
        if (is_software || pmus.core_count)
            list(&lister, event->name, is_software ? "software" : "generic", event->help);
    }
    if (!pmus.core_count)
        return error_new(ERROR_UNSUPPORTED,
                         "this machine has no hardware counters, like most virtual "
                         "machines; '--analysis memory-access' finds memory hazards without them");
    for (size_t i = 0; i < pmus.core_count; i++)
        list_core(&lister, &pmus, &pmus.items[i]);
    if (pmus_find(&pmus, "ibs_op"))
        list(&lister, "ibs_op//", "sysfs", "Single operations, with the addresses of their data");
    if (!libpfm_list(list_from_libpfm, &lister))
        return error_new(ERROR_NOT_FOUND, "the vendor's names are missing; install libpfm4");
    return NULL;
}

static bool has_switch_counter(const struct counter_plan *plan)
{
    VEC_EACH(counter, &plan->counters) {
        if (counter->source != COUNTER_OF_PERF)
            return true;
    }
    return false;
}

struct error *catalog_plan(const struct collector_options *options, bool probes,
                           struct counter_plan *out)
{
    bool wants_uarch = options->analyses & ANALYSIS_UARCH;
    if (!options->events && !wants_uarch)
        return NULL;
    struct perf_event_attr in_kernel = perf_records_sample_event(NS_PER_MS, 0, true);
    struct naming naming = {pmus_read(&out->arena), options->frequency_hz,
                            !probes || perf_access_probe(&in_kernel) == 0, out};
    if (options->events)
        TRY(naming_add(&naming, options->events, NULL));
    if (probes)
        TRY(counter_plan_probe(out, 0));
    if (wants_uarch)
        TRY_CONTEXT(uarch_add(&naming, probes), "--analysis uarch");
    if (out->counters.count > COUNTER_LIMIT)
        return error_new(ERROR_USAGE,
                         "these events need %zu counters, and at most %d can be "
                         "recorded at once; leave some out",
                         out->counters.count, COUNTER_LIMIT);
    if (has_switch_counter(out))
        VEC_PUSH(&out->notes,
                 "Switches and migrations happen in the kernel, which was not sampled, so they are "
                 "counted for each thread, as [kernel]; --analysis threading shows where threads "
                 "wait.");
    return NULL;
}
