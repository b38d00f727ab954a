#include "query/site_labels.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/os_thread.h"

enum {
    BUNDLES_WORTH_A_THREAD = 32768
};

static uint32_t label_by_grouping(void *grouping, const struct frame *frame)
{
    return grouping_label(grouping, frame);
}

struct call_labeller call_labeller_of(struct grouping *grouping)
{
    bool is_coarse = true;
    for (size_t i = 0; i < grouping->count; i++) {
        const struct key *key = grouping->uses[i].key;
        is_coarse &= !key->of_frame || key->flags & KEY_COARSE;
    }
    return (struct call_labeller){grouping_has_frame_key(grouping) ? label_by_grouping : NULL,
                                  grouping, is_coarse};
}

struct site_labels site_labels_for(const struct profile *profile, const struct query *query,
                                   struct call_labeller labeller)
{
    size_t address_count = (size_t)profile_count(profile, TABLE_ADDRESSES) + 1;
    struct site_labels labels = {profile, !query->folds_inlines, labeller,
                                 .firsts_by_address =
                                     memory_alloc(address_count, sizeof(uint32_t))};
    VEC_EXTEND(&labels.steps, 1);
    return labels;
}

void site_labels_release(struct site_labels *labels)
{
    vec_release(&labels->steps);
    free(labels->firsts_by_address);
    id_map_release(&labels->firsts_by_site);
}

static uint32_t add_steps(struct site_labels *labels, struct site site)
{
    size_t first = labels->steps.count;
    struct frame frame = frame_at(labels->profile, site, labels->inlines);
    do {
        uint32_t label = labels->labeller.label(labels->labeller.context, &frame);
        VEC_PUSH(&labels->steps,
                 (struct label_step){label, frame.host ? FRAME_INLINED : FRAME_CALLED,
                                     .is_last = labels->steps.count == first});
    } while (frame_step_out(labels->profile, &frame));

    struct label_step *steps = labels->steps.items;
    for (size_t low = first, high = labels->steps.count - 1; low < high; low++, high--) {
        struct label_step inner = steps[low];
        steps[low] = steps[high];
        steps[high] = inner;
    }
    return (uint32_t)first;
}

size_t site_labels_share(struct site_labels *labels, const struct selection *selection)
{
    size_t address_count = profile_count(labels->profile, TABLE_ADDRESSES);
    size_t count = selection->bundles.count / BUNDLES_WORTH_A_THREAD;
    /* To label an address that no bundle has is a waste. */
    if (count < 2 || selection->bundles.count < address_count || !labels->labeller.label)
        return 1;
    for (size_t address = 0; address <= address_count; address++)
        site_labels_of(labels, (struct site){.address = (uint32_t)address});
    if (profile_count(labels->profile, TABLE_SKIDS) > 0) {
        VEC_EACH(bundle, &selection->bundles)
            site_labels_of(
                labels, (struct site){selection->order->rows[bundle->place].address, bundle->skid});
    }
    return MIN(count, (size_t)MIN(os_thread_cpu_count(), SITE_LABELS_THREAD_LIMIT));
}

uint32_t site_labels_find(struct site_labels *labels, struct site site)
{
    if (!site.skid)
        return labels->firsts_by_address[site.address] = add_steps(labels, site);
    uint64_t key = id_map_pair(site.address, site.skid);
    uint32_t first = id_map_get(&labels->firsts_by_site, key);
    if (!first)
        id_map_put(&labels->firsts_by_site, key, first = add_steps(labels, site));
    return first;
}
