#include "query/selection.h"

#include <inttypes.h>

#include "base/memory.h"
#include "base/units.h"
#include "query/filter.h"
#include "query/function_set.h"
#include "query/time_classes.h"
#include "query/trust.h"
#include "query/view.h"

enum {
    LOOK_AHEAD_COUNT = 24
};

struct selector {
    struct selection *selection;
    struct grouping *grouping;
    const struct sample_observer *observer;
    bool needs_no_bundles; /* There is only an observer, and no test of frames. */
    VEC(struct filter) filters;
    VEC(struct function_set) under;

    /* Most stacks have one bundle, and neighbours in time often share one, so each stack's latest
     * bundle is tried first. Only the bundles that it displaces go into the maps. */
    uint32_t *latest_bundles;
    struct id_map variants, displaced_bundles;

    struct time_classes classes;
    struct id_map kernel_bundles; /* Of spin and overhead, by context and class. */
};

static void selector_release(struct selector *selector)
{
    VEC_EACH(filter, &selector->filters)
        filter_release(filter);
    vec_release(&selector->filters);
    vec_release(&selector->under);
    memory_cleanup(&selector->latest_bundles);
    id_map_release(&selector->variants);
    id_map_release(&selector->displaced_bundles);
    time_classes_release(&selector->classes);
    id_map_release(&selector->kernel_bundles);
}

static struct error *add_under(struct selector *selector, const char *name, struct arena *arena)
{
    struct function_set *set = VEC_PUSH(&selector->under, (struct function_set){0});
    return function_set_find(selector->selection->profile, name, arena, set);
}

static struct error *start_tests(struct selector *selector, struct report *report)
{
    struct arena *arena = &report->arena;
    const struct query *query = selector->selection->query;
    VEC_EACH(typed, &query->filters) {
        struct filter *filter = VEC_PUSH(&selector->filters, (struct filter){0});
        TRY(filter_start(selector->selection->profile, query, *typed, report, filter));
    }
    VEC_EACH(name, &query->under)
        TRY(add_under(selector, *name, arena));
    if (query->function && !query->view->needs_function)
        TRY(add_under(selector, query->function, arena));
    return NULL;
}

static bool keeps_sample(struct selector *selector, const struct sample_row *sample)
{
    VEC_EACH(filter, &selector->filters) {
        const struct key_use *use = &filter->use;
        if (use->key->of_sample && !filter_keeps(filter, use->key->of_sample(use, sample)))
            return false;
    }
    return true;
}

static struct bundle *find_bundle(struct selector *selector, uint32_t stack, uint32_t skid,
                                  uint32_t context)
{
    __auto_type bundles = &selector->selection->bundles;
    uint32_t *latest = &selector->latest_bundles[stack];
    struct bundle *bundle = *latest ? &bundles->items[*latest - 1] : NULL;
    if (bundle && bundle->skid == skid && bundle->context == context)
        return bundle;
    uint32_t found = 0;
    if (bundle) {
        uint32_t variant = id_map_intern(&selector->variants, id_map_pair(context, skid));
        found = id_map_get(&selector->displaced_bundles, id_map_pair(stack, variant));
        if (!found) {
            id_map_put(&selector->displaced_bundles, id_map_pair(stack, variant),
                       (uint32_t)bundles->count + 1);
            variant =
                id_map_intern(&selector->variants, id_map_pair(bundle->context, bundle->skid));
            id_map_put(&selector->displaced_bundles, id_map_pair(stack, variant), *latest);
        }
    }
    if (!found)
        VEC_PUSH(bundles,
                 (struct bundle){stack, skid, context,
                                 .time_class = time_classes_of_stack(&selector->classes, stack)});
    *latest = found ? found : (uint32_t)bundles->count;
    return &bundles->items[*latest - 1];
}

/* For [kernel] time whose class is not that of its stack. */
static struct bundle *find_kernel_bundle(struct selector *selector, uint32_t stack,
                                         uint32_t context, enum time_class time_class)
{
    __auto_type bundles = &selector->selection->bundles;
    uint64_t key = id_map_pair(context, time_class);
    if (!id_map_get(&selector->kernel_bundles, key)) {
        VEC_PUSH(bundles, (struct bundle){stack, 0, context, .time_class = time_class});
        id_map_put(&selector->kernel_bundles, key, (uint32_t)bundles->count);
    }
    return &bundles->items[id_map_get(&selector->kernel_bundles, key) - 1];
}

/* With many stacks, nearly all the time of a fold is cache misses. Each address here is found
 * through memory that was asked for some samples earlier. */
__attribute__((always_inline)) static inline void look_ahead(const struct selector *selector,
                                                             const struct stack_row *stacks,
                                                             const struct sample_row *row)
{
    __builtin_prefetch(&selector->latest_bundles[row[LOOK_AHEAD_COUNT].stack]);
    __builtin_prefetch(&stacks[row[LOOK_AHEAD_COUNT].stack]);
    uint32_t latest = selector->latest_bundles[row[LOOK_AHEAD_COUNT / 2].stack];
    if (latest) {
        __builtin_prefetch(&selector->selection->bundles.items[latest - 1].stack);
        __builtin_prefetch(&selector->selection->bundles.items[latest - 1].stitched_count);
    }
}

static void observe(const struct selector *selector, const struct sample_row *sample,
                    enum time_class time_class, size_t bundle)
{
    const struct event_row *events = profile_rows(selector->selection->profile, TABLE_EVENTS);
    selector->observer->see(selector->observer->context, sample, sample_cpu_ns(events, sample),
                            time_class, (uint32_t)bundle);
}

static void fold_block(struct selector *selector, const struct profile_scan *scan)
{
    const struct query *query = selector->selection->query;
    const struct event_row *events = profile_rows(scan->profile, TABLE_EVENTS);
    const struct stack_row *stacks = profile_rows(scan->profile, TABLE_STACKS);
    bool corrects = !query->is_raw && profile_count(scan->profile, TABLE_SKIDS) > 0;
    const struct sample_row *rows = scan->rows, *end = rows + scan->row_count;
    for (const struct sample_row *row = rows; row < end; row++) {
        if (end - row > LOOK_AHEAD_COUNT && !selector->needs_no_bundles)
            look_ahead(selector, stacks, row);
        enum time_class kernel_class = selector->classes.latest_calls
                                           ? time_classes_follow(&selector->classes, row)
                                           : TIME_EFFECTIVE;
        struct sample_row sample = *row;
        sample.time_ns = profile_part_time(scan->part, row->time_ns);
        if (sample.time_ns < query->from_ns || sample.time_ns >= scan->to_ns ||
            !keeps_sample(selector, &sample))
            continue;
        if (selector->needs_no_bundles) {
            observe(selector, &sample,
                    kernel_class == TIME_EFFECTIVE
                        ? time_classes_of_stack(&selector->classes, row->stack)
                        : kernel_class,
                    0);
            continue;
        }
        uint32_t context = selector->grouping ? grouping_context(selector->grouping, &sample) : 0;
        uint32_t skid = corrects ? frame_choose_skid(scan->profile, row) : 0;
        struct bundle *bundle =
            kernel_class == TIME_EFFECTIVE
                ? find_bundle(selector, row->stack, skid, context)
                : find_kernel_bundle(selector, row->stack, context, kernel_class);
        bundle->time_ns += sample_cpu_ns(events, row);
        bundle->sample_count += !(row->flags & SAMPLE_TIME_ONLY);
        bundle->stitched_count += (row->flags & SAMPLE_STITCHED) != 0;
        if (selector->observer)
            observe(selector, &sample, bundle->time_class,
                    bundle - selector->selection->bundles.items);
    }
}

static void fold_samples(struct selector *selector, struct report *report)
{
    struct selection *selection = selector->selection;
    selector->latest_bundles =
        memory_alloc((size_t)profile_count(selection->profile, TABLE_STACKS) + 1, sizeof(uint32_t));
    time_classes_start(selection->profile, &selection->query->rules, &selector->classes);
    uint64_t from_ns = selection->query->from_ns;
    CLEANUP(profile_scan_release)
    struct profile_scan scan = {
        .profile = selection->profile,
        .table = TABLE_SAMPLES,
        .from_ns = from_ns - MIN(from_ns, TIME_CLASSES_MEMORY_NS),
        .to_ns = query_end_ns(selection->query),
    };
    while (profile_scan_next(&scan))
        fold_block(selector, &scan);
    selection->is_damaged = scan.first_damage != NULL;
    trust_warn_of_damage(&scan, report);
}

static void keep_innermost_matches(struct selection *selection, struct filter *filter)
{
    size_t kept_count = 0;
    VEC_EACH(bundle, &selection->bundles) {
        struct frame frame = frame_at(selection->profile, bundle_site(selection->profile, bundle),
                                      !selection->query->folds_inlines);
        if (filter_keeps(filter, filter->use.key->of_frame(&filter->use, &frame)))
            selection->bundles.items[kept_count++] = *bundle;
    }
    selection->bundles.count = kept_count;
}

/* Inlined frames count even where views fold them, so that folding changes no total. */
static bool site_is_in(const struct profile *profile, struct site site,
                       const struct function_set *set)
{
    struct frame frame = frame_at(profile, site, true);
    while (!function_set_has(set, &frame)) {
        if (!frame_step_out(profile, &frame))
            return false;
    }
    return true;
}

/* So do the frames that the stack mode hides. */
static void keep_under(struct selection *selection, const struct function_set *set)
{
    const struct profile *profile = profile_as_recorded(selection->profile);
    size_t address_count = profile_count(profile, TABLE_ADDRESSES);
    CLEANUP(memory_cleanup) bool *address_is_in = memory_alloc(address_count + 1, sizeof(bool));
    for (uint32_t id = 1; id <= address_count; id++)
        address_is_in[id] = site_is_in(profile, (struct site){.address = id}, set);

    const struct stack_row *stacks = profile_rows(profile, TABLE_STACKS);
    size_t stack_count = profile_count(profile, TABLE_STACKS);
    CLEANUP(memory_cleanup) bool *stack_is_under = memory_alloc(stack_count + 1, sizeof(bool));
    for (size_t id = 1; id <= stack_count; id++)
        stack_is_under[id] = stack_is_under[stacks[id].parent] || address_is_in[stacks[id].address];

    size_t kept_count = 0;
    VEC_EACH(bundle, &selection->bundles) {
        if (stack_is_under[stacks[bundle->stack].parent] ||
            site_is_in(profile, bundle_site(profile, bundle), set))
            selection->bundles.items[kept_count++] = *bundle;
    }
    selection->bundles.count = kept_count;
}

static uint32_t stack_of(const struct bundle *bundle)
{
    return bundle->stack;
}

static uint32_t context_of(const struct bundle *bundle)
{
    return bundle->context;
}

/* A counting sort, which keeps the order of equals. */
static void sort_bundles(struct selection *selection, uint32_t (*id_of)(const struct bundle *),
                         size_t highest_id)
{
    size_t count = selection->bundles.count;
    if (count < 2 || highest_id < 2)
        return;
    CLEANUP(memory_cleanup) uint32_t *starts = memory_alloc(highest_id + 2, sizeof *starts);
    VEC_EACH(bundle, &selection->bundles)
        starts[id_of(bundle) + 1]++;
    for (size_t i = 1; i <= highest_id; i++)
        starts[i] += starts[i - 1];
    struct bundle *sorted = memory_resize(NULL, count, sizeof *sorted);
    VEC_EACH(bundle, &selection->bundles)
        sorted[starts[id_of(bundle)]++] = *bundle;
    vec_release(&selection->bundles);
    selection->bundles.items = sorted;
    selection->bundles.count = selection->bundles.capacity = count;
}

static const char *describe(const struct selection *selection, struct arena *arena)
{
    const struct query *query = selection->query;
    CLEANUP(text_release) struct text title = {0};
    text_printf(&title, "%s: %.3f s of CPU time in %" PRIu64 " sample%s",
                profile_name(selection->profile), units_seconds(selection->time_ns),
                selection->sample_count, selection->sample_count == 1 ? "" : "s");
    query_describe(query, &title);
    return arena_copy_string(arena, text_string(&title));
}

static void test_frames(struct selector *selector, struct report *report)
{
    VEC_EACH(filter, &selector->filters) {
        if (filter->use.key->of_frame)
            keep_innermost_matches(selector->selection, filter);
        filter_warn_if_unmatched(filter, "sample", report);
    }
    VEC_EACH(set, &selector->under)
        keep_under(selector->selection, set);
}

struct error *selection_observe(const struct profile *profile, const struct query *query,
                                const struct sample_observer *observer, struct report *report)
{
    CLEANUP(selection_release) struct selection selection = {.profile = profile, .query = query};
    CLEANUP(selector_release) struct selector selector = {&selection, .observer = observer};
    TRY(start_tests(&selector, report));
    selector.needs_no_bundles = selector.under.count == 0;
    VEC_EACH(filter, &selector.filters)
        selector.needs_no_bundles &= !filter->use.key->of_frame;
    fold_samples(&selector, report);
    /* With no grouping, the context is free to hold each bundle's number. */
    size_t count = selection.bundles.count;
    for (size_t i = 0; i < count; i++)
        selection.bundles.items[i].context = (uint32_t)i;
    test_frames(&selector, report);
    if (selection.bundles.count == count)
        return NULL;
    CLEANUP(memory_cleanup) bool *is_kept = memory_alloc(count, sizeof(bool));
    VEC_EACH(bundle, &selection.bundles)
        is_kept[bundle->context] = true;
    observer->narrow(observer->context, is_kept);
    return NULL;
}

struct error *selection_make(const struct profile *profile, const struct query *query,
                             struct grouping *grouping, struct report *report,
                             struct selection *out)
{
    *out = (struct selection){.profile = profile, .query = query};
    CLEANUP(selector_release) struct selector selector = {.selection = out, .grouping = grouping};
    TRY(start_tests(&selector, report));
    fold_samples(&selector, report);
    test_frames(&selector, report);
    /* In order of stack, views walk the stack table from front to back. */
    sort_bundles(out, stack_of, profile_count(profile, TABLE_STACKS));
    sort_bundles(out, context_of, grouping ? grouping->contexts.pairs.count : 0);

    VEC_EACH(bundle, &out->bundles) {
        out->time_ns += bundle->time_ns;
        out->sample_count += bundle->sample_count;
    }
    report->whole_ns = out->time_ns;
    report->title = describe(out, &report->arena);
    trust_warn_of_selection(out, report);
    return NULL;
}

void selection_release(struct selection *selection)
{
    vec_release(&selection->bundles);
}
