#include "capture/counters/naming_linux.h"

#include <inttypes.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>

#include "base/spelling.h"
#include "base/units.h"
#include "capture/counters/encoding_linux.h"
#include "capture/counters/generic_linux.h"
#include "capture/counters/libpfm_linux.h"

enum {
    /* A fixed period is exact to within itself, where an adjusted one lags behind each burst. */
    FREQUENT_FAULT_PERIOD = 31,
    INTEL_LOAD_LATENCY = 0x01cd,
    INTEL_FIRST_MEMORY_CODE = 0xd0,
    INTEL_LAST_MEMORY_CODE = 0xd3,
};

struct error *naming_explain_no_counters(void)
{
    return error_new(ERROR_UNSUPPORTED,
                     "this machine has no hardware counters, like most virtual machines. "
                     "'--analysis memory-access' finds blocked store forwarding, 4K aliasing, "
                     "splits and false sharing without them, and 'hotspur events' lists the "
                     "software events");
}

struct suggestion {
    struct spelling spelling;
    struct arena *arena;
};

static void consider(void *context, const char *name, const char *help)
{
    (void)help;
    struct suggestion *suggestion = context;
    spelling_consider(&suggestion->spelling, arena_copy_string(suggestion->arena, name));
}

static struct error *explain_unknown(const struct naming *naming, const struct typed_event *event)
{
    struct suggestion near = {spelling_for(event->head), &naming->plan->arena};
    for (const struct generic_event *generic = generic_events; generic->name; generic++)
        consider(&near, generic->name, NULL);
    if (naming->pmus.core_count && !near.spelling.nearest)
        libpfm_list(consider, &near);
    if (near.spelling.nearest && spelling_distance(near.spelling.nearest, event->head) > 0)
        return error_new(ERROR_USAGE, "there is no such event; did you mean '%s'?",
                         near.spelling.nearest);
    if (!naming->pmus.core_count)
        return error_wrap(naming_explain_no_counters(), "no software event has that name");
    return error_new(ERROR_USAGE,
                     "this CPU has no event of that name; 'hotspur events' lists "
                     "them, and a raw one is written r01cb or cpu/event=0xcb,umask=1/");
}

static void settle_software(const struct naming *naming, struct counter *counter)
{
    uint64_t id = counter->config[0], period = 1;
    bool is_frequent = id == PERF_COUNT_SW_PAGE_FAULTS || id == PERF_COUNT_SW_PAGE_FAULTS_MIN;
    counter->is_exact = counter->has_address = is_frequent || id == PERF_COUNT_SW_PAGE_FAULTS_MAJ;
    counter->least_precision = counter->precision = 0;
    if (id == PERF_COUNT_SW_CPU_CLOCK || id == PERF_COUNT_SW_TASK_CLOCK)
        period = NS_PER_S / naming->frequency_hz;
    if (!counter->period && !counter->frequency_hz)
        counter->period = is_frequent ? FREQUENT_FAULT_PERIOD : period;
    if (counter->skips_kernel && id == PERF_COUNT_SW_CONTEXT_SWITCHES)
        counter->source = COUNTER_OF_SWITCHES;
    if (counter->skips_kernel && id == PERF_COUNT_SW_CPU_MIGRATIONS)
        counter->source = COUNTER_OF_MIGRATIONS;
    if (counter->source != COUNTER_OF_PERF) {
        counter->period = 1;
        counter->role = COUNTER_READ; /* It keeps its place in a group, and stays at 0. */
    }
}

static bool is_load_latency(const struct naming *naming, const struct counter *counter)
{
    return naming->pmus.vendor == CPU_INTEL && counter->type == counter->pmu->type &&
           (counter->config[0] & UINT16_MAX) == INTEL_LOAD_LATENCY;
}

static void settle_hardware(const struct naming *naming, struct counter *counter)
{
    uint64_t code = counter->config[0] & UINT8_MAX;
    bool is_of_memory = code == (INTEL_LOAD_LATENCY & UINT8_MAX) ||
                        (code >= INTEL_FIRST_MEMORY_CODE && code <= INTEL_LAST_MEMORY_CODE);
    is_of_memory &= naming->pmus.vendor == CPU_INTEL && counter->type == counter->pmu->type;
    /* AMD's instruction-based sampling follows one operation through the pipeline. */
    counter->is_exact = strcmp(counter->pmu->name, "ibs_op") == 0;
    counter->has_address = counter->has_latency =
        counter->is_exact || (is_of_memory && counter->pmu->is_core);
    counter->precision = counter->pmu->is_core ? COUNTER_HIGHEST_PRECISION : 0;
    if (!counter->period && !counter->frequency_hz)
        counter->frequency_hz = naming->frequency_hz;
}

static struct error *settle(const struct naming *naming, const struct typed_event *event,
                            struct counter *counter)
{
    const struct event_modifiers *asked = &event->modifiers;
    if (asked->wants_kernel && !naming->may_sample_kernel)
        return error_new(ERROR_DENIED, "this user may not sample the kernel; leave out the 'k', "
                                       "or see 'hotspur doctor'");
    counter->skips_user = asked->wants_kernel && !asked->wants_user;
    counter->skips_kernel =
        !naming->may_sample_kernel || (asked->wants_user && !asked->wants_kernel);
    counter->least_precision = asked->least_precision;
    if (!counter->pmu || counter->type == PERF_TYPE_SOFTWARE)
        settle_software(naming, counter);
    else
        settle_hardware(naming, counter);
    return NULL;
}

/* From Golden Cove on, latencies are only given in a group that this event leads. */
static struct error *add_helper(const struct naming *naming, struct counter *counter)
{
    struct counter helper = {.pmu = counter->pmu, .skips_kernel = counter->skips_kernel};
    struct typed_event event = {.text = "mem-loads-aux", .head = "mem-loads-aux"};
    event.terms = event_syntax_terms("", &naming->plan->arena);
    if (counter->follows || !counter->pmu || !is_load_latency(naming, counter) ||
        !pmu_event_terms(counter->pmu, event.head, &naming->plan->arena))
        return NULL;
    TRY(encoding_find(&naming->pmus, &event, &naming->plan->arena, &helper));
    helper.role = COUNTER_HELPER;
    VEC_PUSH(&naming->plan->counters, helper);
    counter->follows = true;
    return NULL;
}

static struct error *add_counter(const struct naming *naming, struct counter counter)
{
    VEC_EACH(earlier, &naming->plan->counters) {
        if (strcmp(earlier->name, counter.name) == 0 && earlier->role != COUNTER_HELPER)
            return error_new(ERROR_EXISTS,
                             "%s is asked for twice; leave one out, or name it as in "
                             "cycles/period=100000,name=other/",
                             counter.name);
    }
    TRY(add_helper(naming, &counter));
    VEC_PUSH(&naming->plan->counters, counter);
    return NULL;
}

/* A group of events, as it is added for one kind of core after the other. */
struct group {
    const struct typed_event *events;
    size_t count;
    bool is_added[COUNTER_LIMIT];
};

static struct error *add_member(const struct naming *naming, struct group *group, size_t index,
                                const struct pmu *core, size_t first_counter)
{
    const struct typed_event *event = &group->events[index];
    struct counter counter = {.pmu = core};
    CLEANUP(error_cleanup)
    struct error *error = encoding_find(&naming->pmus, event, &naming->plan->arena, &counter);
    if (error)
        return error_code(error) == ERROR_NOT_FOUND ? NULL : TAKE(error);
    bool is_of_core = counter.pmu && counter.pmu->is_core;
    bool is_the_clock = strcmp(counter.name, "cpu-clock") == 0;
    if (is_the_clock && event->terms->field)
        return error_new(ERROR_USAGE,
                         "cpu-clock is always recorded; set its rate with --frequency");
    if (is_the_clock && event->modifiers.reads_group && group->count > 1)
        return error_new(ERROR_USAGE, "cpu-clock is always recorded on its own, so it cannot be "
                                      "read with a group; write task-clock there");
    bool is_wanted = !is_the_clock && (is_of_core || !group->is_added[index]);
    group->is_added[index] = true;
    if (!is_wanted)
        return NULL;
    TRY(settle(naming, event, &counter));
    counter.follows = naming->plan->counters.count > first_counter;
    if (event->modifiers.reads_group && counter.source == COUNTER_OF_PERF)
        counter.role = counter.follows ? COUNTER_READ : COUNTER_SAMPLES_GROUP;
    return add_counter(naming, counter);
}

static struct error *add_group(const struct naming *naming, struct group *group,
                               const struct pmu *only_core)
{
    const struct pmus *pmus = &naming->pmus;
    for (size_t kind = 0; kind < MAX(pmus->core_count, 1); kind++) {
        const struct pmu *core = pmus->core_count ? &pmus->items[kind] : NULL;
        size_t first_counter = naming->plan->counters.count;
        for (size_t i = 0; i < group->count && (!only_core || core == only_core); i++)
            TRY_CONTEXT(add_member(naming, group, i, core, first_counter), "-e %.200s",
                        group->events[i].text);
    }
    for (size_t i = 0; i < group->count; i++) {
        const struct typed_event *event = &group->events[i];
        if (!group->is_added[i])
            return error_wrap(generic_event_find(event->head) ? naming_explain_no_counters()
                                                              : explain_unknown(naming, event),
                              "-e %.200s", event->text);
    }
    return NULL;
}

static void typed_events_release(struct typed_events *events)
{
    vec_release(&events->list);
}

struct error *naming_add(const struct naming *naming, const char *list, const struct pmu *only_core)
{
    CLEANUP(typed_events_release) struct typed_events events = {0};
    TRY_CONTEXT(event_syntax_read(list, &naming->plan->arena, &events), "-e %.200s", list);
    for (size_t first = 0; first < events.list.count;) {
        struct group group = {&events.list.items[first], .count = 1};
        while (first + group.count < events.list.count && group.events[group.count].follows)
            group.count++;
        TRY(add_group(naming, &group, only_core));
        first += group.count;
    }
    return NULL;
}
