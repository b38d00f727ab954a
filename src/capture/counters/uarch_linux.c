#include "capture/counters/uarch_linux.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "capture/counters/attributes_linux.h"
#include "capture/counters/core_table.h"

#define SHARES "topdown-retiring,topdown-bad-spec,topdown-fe-bound,topdown-be-bound"

struct choice {
    const struct naming *naming;
    const struct pmu *core;
    const struct core_kind *kind; /* Or NULL. */
    bool probes;
    size_t first; /* The counters from here on are on trial. */
};

static bool kernel_has(const struct choice *choice, const char *name)
{
    return pmu_event_terms(choice->core, name, &choice->naming->plan->arena) != NULL;
}

/* What the user asked for with -e serves as it is. */
static struct error *add(const struct choice *choice, const char *list)
{
    CLEANUP(error_cleanup) struct error *error = naming_add(choice->naming, list, choice->core);
    return error && error_code(error) != ERROR_EXISTS ? TAKE(error) : NULL;
}

/* The terms of a formula must skid alike, and most cannot be precise. */
static void drop_precision(const struct choice *choice)
{
    struct counter_plan *plan = choice->naming->plan;
    for (size_t i = choice->first; i < plan->counters.count; i++)
        plan->counters.items[i].precision = 0;
}

/* Takes `error`. Keeps the counters on trial if there is none, and the kernel grants them. */
static bool keep(struct choice *choice, struct error *error)
{
    struct counter_plan *plan = choice->naming->plan;
    if (!error && choice->probes)
        error = counter_plan_probe(plan, choice->first);
    if (error)
        plan->counters.count = choice->first;
    choice->first = plan->counters.count;
    bool is_kept = !error;
    error_destroy(error);
    return is_kept;
}

static bool keep_terms(struct choice *choice, struct error *error)
{
    drop_precision(choice);
    return keep(choice, error);
}

/* From Ice Lake on, the shares come from one register that cannot raise samples, in a group that
 * `slots` leads. So a third event reads them, or else only their totals are known. */
static bool try_metrics_register(struct choice *choice, bool is_sampled)
{
    struct counter_plan *plan = choice->naming->plan;
    struct error *error = naming_add(choice->naming,
                                     is_sampled ? "{slots,cycles/name=slot-reader/," SHARES "}"
                                                : "{slots," SHARES "}",
                                     choice->core);
    for (size_t i = choice->first; i < plan->counters.count; i++) {
        bool is_reader = is_sampled && i == choice->first + 1;
        plan->counters.items[i].role = is_reader ? COUNTER_SAMPLES_GROUP : COUNTER_READ;
    }
    if (!keep_terms(choice, error))
        return false;
    if (!is_sampled)
        VEC_PUSH(&plan->notes,
                 "This kernel gives the top-down split only for the whole run, as [unsampled]; "
                 "from Linux 6.12 on it is given for each function.");
    return true;
}

static struct error *add_bubbles(const struct choice *choice)
{
    static const char *const names[] = {"topdown-total-slots", "topdown-slots-issued",
                                        "topdown-slots-retired", "topdown-fetch-bubbles",
                                        "topdown-recovery-bubbles"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (kernel_has(choice, names[i]))
            TRY(add(choice, names[i]));
    }
    return NULL;
}

/* Where threads share a core, the kernel's older events count both, which few users may. */
static bool try_kernel_events(struct choice *choice)
{
    if (kernel_has(choice, "topdown-total-slots"))
        return keep_terms(choice, add_bubbles(choice));
    if (!kernel_has(choice, "topdown-retiring"))
        return false;
    if (kernel_has(choice, "slots"))
        return try_metrics_register(choice, true) || try_metrics_register(choice, false);
    return keep_terms(choice, add(choice, SHARES));
}

static struct error *add_all(const struct choice *choice, const struct core_event *events)
{
    for (; events->name; events++)
        TRY(add(choice, events->name));
    return NULL;
}

static bool try_table(struct choice *choice)
{
    struct counter_plan *plan = choice->naming->plan;
    if (!choice->kind || !choice->kind->top_down ||
        !keep_terms(choice, add_all(choice, choice->kind->top_down)))
        return false;
    VEC_EACH(counter, &plan->counters) {
        if (strcmp(counter->name, "cycles") == 0)
            counter->slot_count = choice->kind->width;
    }
    if (choice->naming->pmus.vendor == CPU_INTEL && choice->naming->pmus.shares_cores)
        VEC_PUSH(&plan->notes,
                 "Slots that the core's other thread took count as back-end bound. Keep that "
                 "thread idle, or record with kernel.perf_event_paranoid=0.");
    return true;
}

/* A hypervisor may grant some events and not others. */
static void add_core(struct choice *choice)
{
    struct counter_plan *plan = choice->naming->plan;
    keep_terms(choice, add(choice, "cycles"));
    keep_terms(choice, add(choice, "instructions"));
    if (!try_kernel_events(choice) && !try_table(choice)) {
        const struct pmus *pmus = &choice->naming->pmus;
        VEC_PUSH(&plan->notes,
                 arena_printf(&plan->arena,
                              "No top-down events are known or granted for %s (family 0x%" PRIx32
                              ", model 0x%" PRIx32 "), so the uarch view has CPI and miss rates "
                              "only; --analysis memory-access needs no events.",
                              choice->core->name, pmus->family, pmus->model));
        static const char *const rates[] = {"branches", "branch-misses", "cache-references",
                                            "cache-misses"};
        for (size_t i = 0; i < COUNT_OF(rates); i++)
            keep_terms(choice, add(choice, rates[i]));
    }
    for (size_t i = 0; choice->kind && choice->kind->hazards[i].name; i++)
        keep(choice, add(choice, choice->kind->hazards[i].name));
}

struct error *uarch_add(const struct naming *naming, bool probes)
{
    for (size_t i = 0; i < naming->pmus.core_count; i++) {
        const struct pmu *core = &naming->pmus.items[i];
        struct choice choice = {naming, core, core_table_find(&naming->pmus, core), probes,
                                naming->plan->counters.count};
        add_core(&choice);
    }
    VEC_EACH(counter, &naming->plan->counters) {
        if (counter->pmu && counter->pmu->is_core)
            return NULL;
    }
    return naming_explain_no_counters();
}
