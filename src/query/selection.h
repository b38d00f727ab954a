/* selection.h: the samples that a query's filters keep, folded by stack and context. Every view of
 * samples starts here, so all agree.
 *
 * To walk a bundle's frames, innermost first: frame_at(bundle_site()) and frame_step_out(), and
 * then the same for the address of each `parent` of its stack. A parent's id is below its child's,
 * so one pass over the ids can carry sums up or marks down. call_tree.h does such work. */
#pragma once

#include "profile/stack_order.h"
#include "query/doubts.h"
#include "query/grouping.h"
#include "query/measure.h"
#include "query/time_classes.h"

/* Samples that no key tells apart. */
struct bundle {
    uint32_t stack;   /* Its address is where the samples fell: the raw attribution. */
    uint32_t place;   /* That of the stack, in the selection's order. */
    uint32_t skid;    /* Where corrected attribution moved them; 0 under --attribution raw. */
    uint32_t context; /* From grouping_context(). */
    uint32_t event;
    uint8_t table;      /* enum table, that of the rows: see measure.h. */
    uint8_t time_class; /* enum time_class */
    bool is_stitched;
    uint64_t weight;  /* The sum of the rows' own, in their event's unit. */
    uint64_t time_ns; /* What they count for under the query's measure. */
    uint64_t sample_count;
};

/* What fell at an address, by the raw attribution. */
struct address_sum {
    uint64_t time_ns, sample_count;
    bool has_bundles;
};

struct selection {
    const struct profile *profile;
    const struct query *query;
    VEC(struct bundle) bundles; /* In order of context, and then of place. */
    const struct stack_order *order;
    struct stack_order *own_order; /* The same, unless the profile holds it. */
    struct time_classes classes;
    struct address_sum *by_address;
    uint64_t time_ns, sample_count;
    uint64_t sampled_ns; /* The part of the time that has samples. */
    uint64_t class_ns[TIME_CLASS_COUNT];
    struct doubts doubts;
    const char *unit;            /* The event whose counts stand in place of time, or NULL. */
    uint64_t other_sample_count; /* Of the events that do not count here. */
    bool lacks_time;             /* No clock was sampled. */
};

/* `grouping` may be NULL. Sets the report's `whole_ns` and `title`, and warns there of whatever
 * makes these samples doubtful. Release `out` also after a failure. */
struct error *selection_make(const struct profile *profile, const struct query *query,
                             struct grouping *grouping, struct report *report,
                             struct selection *out);
void selection_release(struct selection *selection);

/* For those who have a selection's sums already, and need no bundles: fill the first, and the
 * second tells the report what selection_make() does. */
struct selection selection_of_nothing(const struct profile *profile, const struct query *query);
void selection_tell(const struct selection *selection, struct report *report);

/* For those who need each sample's time and place, and not sums. */
struct sample_observer {
    /* Gets each sample that the filters keep, in order, with its time since the target started. The
     * calls come from several threads, but one at a time. */
    void (*see)(void *context, const struct sample_row *sample, uint64_t cpu_ns,
                enum time_class time_class);
    void *context;
    column_set columns; /* Those that it reads, besides the time, weight, stack, event and flags. */
};

struct error *selection_observe(const struct profile *profile, const struct query *query,
                                const struct sample_observer *observer, struct report *report);

/* A trail follows addresses as they stand in stacks. The innermost frame is not on it if the
 * samples were moved, or have no stack. */
static inline bool bundle_leaves_trail(const struct bundle *bundle)
{
    return bundle->skid || !bundle->place;
}

static inline uint32_t bundle_trail_end(const struct stack_trail *trail,
                                        const struct bundle *bundle)
{
    return bundle_leaves_trail(bundle) ? trail->rows[bundle->place].parent : bundle->place;
}

static inline struct site bundle_site(const struct profile *profile, const struct bundle *bundle)
{
    const struct stack_row *stacks = profile_rows(profile, TABLE_STACKS);
    return (struct site){stacks[bundle->stack].address, bundle->skid};
}
