/* flat_groups.h: the samples of every event, grouped by their innermost frames. */
#pragma once

#include "query/events/event_list.h"
#include "query/selection.h"

struct flat_group {
    uint32_t values[GROUPING_KEY_LIMIT];
    unsigned forms;
};

/* Each bundle's `time_ns` is the count of its own event. It must not move. */
struct flat_groups {
    struct query query;
    struct event_list list;
    struct grouping grouping;
    struct selection selection;
    VEC(struct flat_group) groups;
    size_t key_count;   /* Of those that make a group. */
    uint32_t *group_of; /* By bundle. */
};

/* Groups by `key_list`, or by those of the query if that is NULL. `inner_key`, unless NULL, tells
 * the bundles of a group apart. Release `out` also after a failure. */
struct error *flat_groups_make(const struct profile *profile, const struct query *query,
                               const char *key_list, const char *inner_key, struct report *report,
                               struct flat_groups *out);
void flat_groups_release(struct flat_groups *flat);
/* Once the bundles are summed, so that it gets no column. */
void flat_groups_drop_inner_key(struct flat_groups *flat);

/* Starts with the result's name, and ends with what the query leaves out. */
PRINTF_LIKE(3, 4)
void flat_groups_set_title(const struct flat_groups *flat, struct report *report,
                           const char *format, ...);
