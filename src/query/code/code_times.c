/* code_times.c: see code_times.h. */
#include "query/code/code_times.h"

#include "base/memory.h"

struct code_place code_times_place(struct code_times *times, const struct frame *frame)
{
    uint64_t offset = frame->offset - (frame->kind == ADDRESS_RETURN);
    return frame->module ? listings_at(&times->listings, frame, offset) : (struct code_place){0};
}

static bool is_covered(const struct code_times *times, const struct frame *frame)
{
    return !times->subject->set.name || subject_has_frame(times->subject, frame);
}

static uint32_t label_frame(void *context, const struct frame *frame)
{
    struct code_times *times = context;
    struct code_place place =
        is_covered(times, frame) ? code_times_place(times, frame) : (struct code_place){0};
    if (!place.listing)
        return 0;
    place.listing->is_sampled = true;
    uint64_t key = id_map_pair(place.listing->first_code, place.instruction);
    uint32_t label = id_map_intern(&times->labels, key);
    if (label == times->places.count)
        VEC_PUSH(&times->places, place);
    return label;
}

static void add_tree_times(struct code_times *times)
{
    size_t count = times->tree.nodes.count;
    CLEANUP(memory_cleanup) uint32_t *groups = memory_alloc(count, sizeof *groups);
    for (size_t node = 1; node < count; node++)
        groups[node] = times->tree.nodes.items[node].label;
    CLEANUP(memory_cleanup)
    uint64_t *totals_ns = call_tree_count_once(&times->tree, groups, times->labels.count);
    for (size_t node = 1; node < count; node++) {
        struct code_place place = times->places.items[groups[node]];
        if (!place.listing)
            continue;
        place.listing->times[place.instruction].self_ns += times->tree.nodes.items[node].self_ns;
        place.listing->times[place.instruction].total_ns += totals_ns[node];
    }
}

static void add_bundle(struct code_times *times, const struct bundle *bundle)
{
    const struct profile *profile = times->listings.profile;
    bool inlines = !times->subject->query.folds_inlines;
    struct site site = bundle_site(profile, bundle);
    struct frame moved = frame_at(profile, site, inlines);
    struct frame raw = frame_at(profile, (struct site){.address = site.address}, inlines);
    const struct module_row *modules = profile_rows(profile, TABLE_MODULES);
    bool is_user_code = moved.module && modules[moved.module].kind != MODULE_KERNEL;
    if (is_user_code && is_covered(times, &moved) && !code_times_place(times, &moved).listing)
        times->unlisted_ns += bundle->time_ns;
    struct code_place place =
        is_covered(times, &raw) ? code_times_place(times, &raw) : (struct code_place){0};
    if (place.listing) {
        place.listing->times[place.instruction].raw_ns += bundle->time_ns;
        place.listing->is_sampled = true;
    }
}

void code_times_measure(const struct subject *subject, struct code_times *out)
{
    out->subject = subject;
    listings_open(subject->selection.profile, &out->listings);
    VEC_PUSH(&out->places, (struct code_place){0});
    call_tree_build(&subject->selection, (struct call_labeller){label_frame, out, true},
                    &out->tree);
    add_tree_times(out);
    VEC_EACH(bundle, &subject->selection.bundles)
        add_bundle(out, bundle);
}

void code_times_release(struct code_times *times)
{
    listings_release(&times->listings);
    call_tree_release(&times->tree);
    vec_release(&times->places);
    id_map_release(&times->labels);
}

bool code_times_shows(const struct code_times *times, const struct listing *listing,
                      uint32_t instruction)
{
    const struct subject *subject = times->subject;
    const struct instruction_time *time = &listing->times[instruction];
    return !subject->set.name || time->total_ns || time->raw_ns ||
           subject->is_inside[subject_shown_location(subject, listing->locations[instruction])];
}
