/* event_list.h: the events of a profile. Those of one name, in several parts, are one. */
#pragma once

#include "analysis/event_name.h"
#include "profile/profile.h"
#include "query/report.h"

enum {
    /* Of events that get columns, or enter formulas. */
    EVENT_COLUMN_LIMIT = 64
};

struct listed_event {
    const char *name;
    bool is_time; /* Its samples weigh CPU time. */
    bool is_precise;
    bool has_totals; /* The counter gave its own account, so a count of 0 is known to be one. */
    uint64_t enabled_ns, running_ns, lost_count;
};

/* All but `places` and `scales` is by place, which is the order of first appearance. */
struct event_list {
    size_t count;
    struct listed_event *events;
    struct event_name *names;
    uint32_t *slot_counts;
    uint32_t *places; /* By id. Id 0 has the place `count`. */
    double *scales;   /* By id: what makes up for the time that the counter waited its turn. */
    bool has_time;
};

/* Whether any event is not CPU time. This is cheap. */
bool event_list_has_counts(const struct profile *profile);
struct event_list event_list_of(const struct profile *profile, struct arena *arena);
/* Fails with ERROR_USAGE and the names. Modifiers may be left out where that is not ambiguous. */
struct error *event_list_find(const struct event_list *list, const char *name, size_t *place_out);

static inline uint64_t event_scale(uint64_t weight, double scale)
{
    const double largest = 0x1p62;
    return scale == 1 ? weight : (uint64_t)MIN((double)weight * scale + 0.5, largest);
}

/* The part of its time for which the counter ran. */
double listed_event_running_share(const struct listed_event *event);
/* Says which counts are estimates, and which counters never ran. */
void event_list_warn(const struct event_list *list, struct report *report);
