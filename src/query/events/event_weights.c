#include "query/events/event_weights.h"

#include "query/events/event_list.h"
#include "query/filter.h"

#define CPU_TIME SIZE_MAX

static bool filters_events(const struct query *query)
{
    VEC_EACH(typed, &query->filters) {
        const struct key *key = filter_key_of(*typed);
        if (key && key->flags & KEY_OF_EVENTS)
            return true;
    }
    return false;
}

static bool groups_events(const struct grouping *grouping)
{
    for (size_t i = 0; grouping && i < grouping->count; i++) {
        if (grouping->uses[i].key->flags & KEY_OF_EVENTS)
            return true;
    }
    return false;
}

/* Time, unless the result or the filters leave none. Cycles are the nearest thing to it. */
static size_t choose_event(const struct selection *selection, const struct event_list *list,
                           struct arena *arena)
{
    if (list->has_time && !filters_events(selection->query))
        return CPU_TIME;
    uint64_t *sample_counts = ARENA_ARRAY(arena, uint64_t, list->count + 1);
    VEC_EACH(bundle, &selection->bundles) {
        if (list->events[list->places[bundle->event]].is_time && list->has_time)
            return CPU_TIME;
        sample_counts[list->places[bundle->event]] += bundle->sample_count;
    }
    size_t best = 0;
    for (size_t place = 0; place < list->count; place++) {
        if (sample_counts[place] && event_name_is(&list->names[place], EVENT_CYCLES))
            sample_counts[place] |= UINT64_C(1) << 63;
        best = sample_counts[place] > sample_counts[best] ? place : best;
    }
    return list->events[best].is_time ? CPU_TIME : best;
}

struct error *event_weights_apply(struct selection *selection, const struct grouping *grouping)
{
    const struct query *query = selection->query;
    if (!query->event && !event_list_has_counts(selection->profile))
        return NULL;
    CLEANUP(arena_release) struct arena arena = {0};
    struct event_list list = event_list_of(selection->profile, &arena);
    size_t chosen = CPU_TIME;
    if (query->event)
        TRY_CONTEXT(event_list_find(&list, query->event, &chosen), "--event");
    else
        chosen = choose_event(selection, &list, &arena);
    chosen = chosen != CPU_TIME && list.events[chosen].is_time ? CPU_TIME : chosen;
    bool weighs_each = query->weighing == WEIGH_EACH_EVENT;
    bool weighs_chosen = query->weighing == WEIGH_CHOSEN_EVENT && chosen != CPU_TIME;
    bool counts_all = weighs_each || groups_events(grouping);
    selection->unit = weighs_chosen ? list.events[chosen].name : NULL;
    selection->lacks_time = !list.has_time;

    size_t kept_count = 0;
    VEC_EACH(bundle, &selection->bundles) {
        size_t place = list.places[bundle->event];
        bool is_chosen = chosen == CPU_TIME ? list.events[place].is_time : place == chosen;
        if (weighs_each || weighs_chosen)
            bundle->time_ns = bundle->table == TABLE_SAMPLES && (weighs_each || is_chosen)
                                  ? event_scale(bundle->weight, list.scales[bundle->event])
                                  : 0;
        if (!is_chosen && !counts_all) {
            selection->other_sample_count += bundle->sample_count;
            bundle->sample_count = 0;
        }
        if (is_chosen || counts_all || query->weighing != WEIGH_TIME || bundle->time_ns)
            selection->bundles.items[kept_count++] = *bundle;
    }
    selection->bundles.count = kept_count;
    return NULL;
}

const double *event_weights_factors(const struct profile *profile, const struct query *query,
                                    struct arena *arena)
{
    if (query->weighing != WEIGH_CHOSEN_EVENT || !query->event)
        return NULL;
    struct event_list list = event_list_of(profile, arena);
    size_t chosen = 0;
    CLEANUP(error_cleanup) struct error *unknown = event_list_find(&list, query->event, &chosen);
    if (unknown || list.events[chosen].is_time)
        return NULL;
    for (uint32_t id = profile_count(profile, TABLE_EVENTS); id > 0; id--)
        list.scales[id] = list.places[id] == chosen ? list.scales[id] : 0;
    return list.scales;
}
