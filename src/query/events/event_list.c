#include "query/events/event_list.h"

#include <inttypes.h>
#include <string.h>

#include "base/interner.h"
#include "query/name_list.h"

/* Counters are enabled one after the other, so none runs for exactly as long as another. */
static const double whole_share = 0.99;

bool event_list_has_counts(const struct profile *profile)
{
    const struct event_row *rows = profile_rows(profile, TABLE_EVENTS);
    for (uint32_t id = profile_count(profile, TABLE_EVENTS); id > 0; id--) {
        if (!(rows[id].flags & EVENT_WEIGHS_NS))
            return true;
    }
    return false;
}

static double running_share(uint64_t running_ns, uint64_t enabled_ns)
{
    double share = enabled_ns ? (double)running_ns / (double)enabled_ns : 1;
    return share < whole_share ? share : 1;
}

double listed_event_running_share(const struct listed_event *event)
{
    return running_share(event->running_ns, event->enabled_ns);
}

struct event_list event_list_of(const struct profile *profile, struct arena *arena)
{
    const struct event_row *rows = profile_rows(profile, TABLE_EVENTS);
    const struct event_total_row *totals = profile_rows(profile, TABLE_EVENT_TOTALS);
    size_t id_count = (size_t)profile_count(profile, TABLE_EVENTS) + 1;
    struct event_list list = {
        .events = ARENA_ARRAY(arena, struct listed_event, id_count),
        .names = ARENA_ARRAY(arena, struct event_name, id_count),
        .slot_counts = ARENA_ARRAY(arena, uint32_t, id_count),
        .places = ARENA_ARRAY(arena, uint32_t, id_count),
        .scales = ARENA_ARRAY(arena, double, id_count),
    };
    CLEANUP(interner_release) struct interner names = {0};
    for (size_t id = 1; id < id_count; id++) {
        size_t place = list.places[id] = interner_add_string(&names, rows[id].name) - 1;
        struct listed_event *event = &list.events[place];
        if (place == list.count) {
            *event = (struct listed_event){rows[id].name, .is_precise = true};
            list.names[list.count++] = event_name_parse(rows[id].name);
        }
        list.has_time |= event->is_time |= (rows[id].flags & EVENT_WEIGHS_NS) != 0;
        event->is_precise &= (rows[id].flags & EVENT_PRECISE) != 0;
        event->has_totals |= totals[id].event != 0;
        event->enabled_ns += totals[id].enabled_ns;
        event->running_ns += totals[id].running_ns;
        event->lost_count += totals[id].lost_samples;
        list.slot_counts[place] = totals[id].slots;
        double share = running_share(totals[id].running_ns, totals[id].enabled_ns);
        list.scales[id] = share > 0 ? 1 / share : 1;
    }
    list.places[0] = (uint32_t)list.count;
    list.events[list.count] = (struct listed_event){"", .is_time = true};
    return list;
}

struct error *event_list_find(const struct event_list *list, const char *name, size_t *place_out)
{
    CLEANUP(name_list_release) struct name_list known = name_list_for(name);
    size_t alike_count = 0;
    for (size_t place = 0; place < list->count; place++) {
        if (strcmp(list->events[place].name, name) == 0) {
            *place_out = place;
            return NULL;
        }
        const struct event_name *parts = &list->names[place];
        if (strlen(name) == parts->base_length && text_starts_with(parts->base, name)) {
            *place_out = place;
            alike_count++;
        }
        if (place < EVENT_COLUMN_LIMIT)
            name_list_add(&known, list->events[place].name);
    }
    return alike_count == 1 ? NULL : name_list_error(&known, "event");
}

void event_list_warn(const struct event_list *list, struct report *report)
{
    size_t shared_count = 0;
    double least_share = 1;
    for (size_t place = 0; place < MIN(list->count, EVENT_COLUMN_LIMIT); place++) {
        double share = listed_event_running_share(&list->events[place]);
        if (share == 0)
            report_warn(report,
                        "%s never got a counter, so its count of 0 means nothing; record it in a "
                        "smaller group, or with fewer events.",
                        list->events[place].name);
        if (list->events[place].lost_count)
            report_warn(report,
                        "%" PRIu64 " samples of %s were lost, and count as [unsampled]; "
                        "sample it less often, as in NAME/period=1000/ or NAME/freq=500/.",
                        list->events[place].lost_count, list->events[place].name);
        shared_count += share > 0 && share < 1;
        least_share = share > 0 ? MIN(least_share, share) : least_share;
    }
    if (shared_count)
        report_warn(report,
                    "%zu event%s took turns on the counters, for as little as %.0f%% of the time, "
                    "so the counts are scaled up and are estimates. Fewer events run all the time.",
                    shared_count, shared_count == 1 ? "" : "s", 100 * least_share);
    if (list->count > EVENT_COLUMN_LIMIT)
        report_warn(report, "Only the first %d events have columns; the events view has all.",
                    EVENT_COLUMN_LIMIT);
}
