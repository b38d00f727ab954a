/* The bundles are added up in their order. A label's total is what is added between the moment that
 * it enters the current stack and the moment that the last of its frames leaves. */
#include "query/flat_sums.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/os_thread.h"

enum {
    BATCH_COUNT = 64
};

struct sweep {
    struct flat_sums sums;
    struct site_labels *labels;
    struct stack_trail trail;
    uint32_t context, first_of_context; /* Among the sums, which count from 1 here. */
    VEC(uint32_t) latest_by_label;
    VEC(uint32_t) open;    /* The sum of each frame in the current stack, outermost first. */
    uint32_t *open_counts; /* By depth: how many of those belong to the trail that far. */
    uint64_t added_ns;
};

static void sweep_release(struct sweep *sweep)
{
    stack_trail_release(&sweep->trail);
    vec_release(&sweep->latest_by_label);
    vec_release(&sweep->open);
    free(sweep->open_counts);
}

static uint32_t add_sum(struct sweep *sweep, uint32_t label)
{
    VEC_EXTEND(&sweep->latest_by_label, (size_t)label + 1);
    VEC_PUSH(&sweep->sums.list, (struct flat_sum){sweep->context, .label = label});
    return sweep->latest_by_label.items[label] = (uint32_t)sweep->sums.list.count;
}

static inline uint32_t latest_number(const struct sweep *sweep, uint32_t label)
{
    return label < sweep->latest_by_label.count ? sweep->latest_by_label.items[label] : 0;
}

static inline uint32_t find_sum(struct sweep *sweep, uint32_t label)
{
    uint32_t number = latest_number(sweep, label);
    return (number < sweep->first_of_context ? add_sum(sweep, label) : number) - 1;
}

static inline void enter_frame(struct sweep *sweep, struct label_step step)
{
    uint32_t index = find_sum(sweep, step.label);
    struct flat_sum *sum = &sweep->sums.list.items[index];
    sum->forms |= step.form;
    sum->total_ns -= sum->open_count++ == 0 ? sweep->added_ns : 0;
    VEC_PUSH(&sweep->open, index);
}

static inline void enter_site(struct sweep *sweep, struct site site)
{
    const struct label_step *step = site_labels_of(sweep->labels, site);
    do
        enter_frame(sweep, *step);
    while (!step++->is_last);
}

static inline void leave_to(struct sweep *sweep, uint32_t depth)
{
    for (size_t kept_count = sweep->open_counts[depth]; sweep->open.count > kept_count;) {
        struct flat_sum *sum = &sweep->sums.list.items[sweep->open.items[--sweep->open.count]];
        sum->total_ns += --sum->open_count == 0 ? sweep->added_ns : 0;
    }
}

static inline void enter_bundle(struct sweep *sweep, const struct bundle *bundle)
{
    struct stack_trail *trail = &sweep->trail;
    uint32_t depth = stack_trail_move(trail, bundle_trail_end(trail, bundle));
    leave_to(sweep, depth);
    while (depth++ < trail->depth) {
        enter_site(sweep, (struct site){.address = trail->rows[trail->places[depth]].address});
        sweep->open_counts[depth] = (uint32_t)sweep->open.count;
    }
    if (bundle_leaves_trail(bundle))
        enter_site(sweep, (struct site){trail->rows[bundle->place].address, bundle->skid});
}

/* False if it is the current one. */
static inline bool start_context(struct sweep *sweep, uint32_t context)
{
    if (context == sweep->context && sweep->first_of_context)
        return false;
    sweep->context = context;
    sweep->first_of_context = (uint32_t)sweep->sums.list.count + 1;
    return true;
}

static inline void add_bundle(struct sweep *sweep, const struct bundle *bundle)
{
    bool has_labels = sweep->labels->labeller.label;
    if (start_context(sweep, bundle->context)) {
        leave_to(sweep, sweep->trail.depth = 0);
        if (!has_labels)
            enter_frame(sweep, (struct label_step){0});
    }
    if (has_labels)
        enter_bundle(sweep, bundle);
    struct flat_sum *sum = &sweep->sums.list.items[sweep->open.items[sweep->open.count - 1]];
    sum->self_ns += bundle->time_ns;
    sum->sample_count += bundle->sample_count;
    sum->class_ns[bundle->time_class] += bundle->table != TABLE_WAITS ? bundle->time_ns : 0;
    sweep->added_ns += bundle->time_ns;
}

/* With many functions, the way from a bundle to its sum is a chain of cache misses. Those of
 * several bundles overlap only in a loop of their own, which has no surprising branches. */
static inline void add_batch(struct sweep *sweep, const struct bundle *bundles, size_t count)
{
    const struct site_labels *labels = sweep->labels;
    for (size_t i = 0; i < count; i++) {
        uint32_t first = labels->firsts_by_address[sweep->trail.rows[bundles[i].place].address];
        uint32_t number = latest_number(sweep, labels->steps.items[first].label);
        if (number)
            __builtin_prefetch(&sweep->sums.list.items[number - 1], true);
    }
    for (size_t i = 0; i < count; i++)
        add_bundle(sweep, &bundles[i]);
}

struct sharing {
    const struct selection *selection;
    struct site_labels labels;
    size_t count;
    struct sweep sweeps[SITE_LABELS_THREAD_LIMIT];
};

static void sweep_share(void *context, size_t share, unsigned worker)
{
    (void)worker;
    struct sharing *sharing = context;
    const struct selection *selection = sharing->selection;
    struct sweep sweep = {
        .labels = &sharing->labels,
        .trail = stack_trail_in(selection->order),
        .open_counts = memory_alloc((size_t)selection->order->highest_depth + 1, sizeof(uint32_t)),
    };
    VEC_RESERVE(&sweep.open, (size_t)selection->order->highest_depth + 1);
    size_t count = selection->bundles.count, end = count * (share + 1) / sharing->count;
    for (size_t i = count * share / sharing->count; i < end; i += BATCH_COUNT)
        add_batch(&sweep, &selection->bundles.items[i], MIN(end - i, (size_t)BATCH_COUNT));
    leave_to(&sweep, 0);
    sharing->sweeps[share] = sweep;
}

static void join_sum(struct sweep *joined, const struct flat_sum *part)
{
    start_context(joined, part->context);
    uint32_t index = find_sum(joined, part->label);
    struct flat_sum *sum = &joined->sums.list.items[index];
    sum->forms |= part->forms;
    sum->self_ns += part->self_ns;
    sum->total_ns += part->total_ns;
    sum->sample_count += part->sample_count;
    for (enum time_class i = 0; i < TIME_CLASS_COUNT; i++)
        sum->class_ns[i] += part->class_ns[i];
}

void flat_sums_find(const struct selection *selection, struct call_labeller labeller,
                    struct flat_sums *out)
{
    struct sharing sharing = {
        selection, .labels = site_labels_for(selection->profile, selection->query, labeller)};
    sharing.count = site_labels_share(&sharing.labels, selection);
    os_thread_for_each(sharing.count, sweep_share, &sharing);
    struct sweep *joined = &sharing.sweeps[0];
    for (struct sweep *other = joined + 1; other < sharing.sweeps + sharing.count; other++) {
        VEC_EACH(sum, &other->sums.list)
            join_sum(joined, sum);
        flat_sums_release(&other->sums);
        sweep_release(other);
    }
    *out = joined->sums;
    sweep_release(joined);
    site_labels_release(&sharing.labels);
}

void flat_sums_release(struct flat_sums *sums)
{
    vec_release(&sums->list);
}
