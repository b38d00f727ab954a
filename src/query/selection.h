/* selection.h: the samples that a query's filters keep, folded by stack and context. Every view of
 * samples starts here, so all agree.
 *
 * To walk a bundle's frames, innermost first: frame_at(bundle_site()) and frame_step_out(), and
 * then the same for the address of each `parent` of its stack. A parent's id is below its child's,
 * so one pass over the ids can carry sums up or marks down. call_tree.h does such work. */
#pragma once

#include "query/grouping.h"
#include "query/measure.h"

/* Samples that no key tells apart. */
struct bundle {
    uint32_t stack;   /* Its address is where the samples fell: the raw attribution. */
    uint32_t skid;    /* Where corrected attribution moved them; 0 under --attribution raw. */
    uint32_t context; /* From grouping_context(). */
    uint32_t event;
    enum table table; /* That of the rows: see measure.h. */
    enum time_class time_class;
    uint64_t weight;  /* The sum of the rows' own, in their event's unit. */
    uint64_t time_ns; /* What they count for under the query's measure. */
    uint64_t sample_count, stitched_count;
};

struct selection {
    const struct profile *profile;
    const struct query *query;
    VEC(struct bundle) bundles; /* Those of one context are together. */
    uint64_t time_ns, sample_count;
    const char *unit;            /* The event whose counts stand in place of time, or NULL. */
    uint64_t other_sample_count; /* Of the events that do not count here. */
    bool lacks_time;             /* No clock was sampled. */
    bool is_damaged;             /* Some samples could not be read. */
};

/* `grouping` may be NULL. Sets the report's `whole_ns` and `title`, and warns there of whatever
 * makes these samples doubtful. Release `out` also after a failure. */
struct error *selection_make(const struct profile *profile, const struct query *query,
                             struct grouping *grouping, struct report *report,
                             struct selection *out);
void selection_release(struct selection *selection);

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

static inline struct site bundle_site(const struct profile *profile, const struct bundle *bundle)
{
    const struct stack_row *stacks = profile_rows(profile, TABLE_STACKS);
    return (struct site){stacks[bundle->stack].address, bundle->skid};
}
