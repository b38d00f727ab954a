/* site_labels.h: the labels of the frames that each site stands for, each worked out once.
 * Threads: no locking, but any number may ask about sites that are known. */
#pragma once

#include "query/selection.h"

/* Frames count as one where their labels are equal. */
struct call_labeller {
    uint32_t (*label)(void *context, const struct frame *frame); /* NULL gives all the label 0. */
    void *context;
    bool
        joins_neighbours; /* In a tree, a frame with its caller's label shares the caller's node. */
};

/* Labels frames by grouping_label(). */
struct call_labeller call_labeller_of(struct grouping *grouping);

/* A labelled frame. Those of one site lie together, outermost first. */
struct label_step {
    uint32_t label;
    uint8_t form; /* FRAME_CALLED for the first, and then FRAME_INLINED. */
    bool is_last;
};

struct site_labels {
    const struct profile *profile;
    bool inlines;
    struct call_labeller labeller;
    VEC(struct label_step) steps;
    uint32_t *firsts_by_address; /* Indexes of steps, or 0. */
    struct id_map firsts_by_site;
};

struct site_labels site_labels_for(const struct profile *profile, const struct query *query,
                                   struct call_labeller labeller);
void site_labels_release(struct site_labels *labels);

enum {
    SITE_LABELS_THREAD_LIMIT = 16
};

/* Gives the count of threads that the selection is worth. If that could be several, on any machine,
 * it makes all sites known that they will ask about. */
size_t site_labels_share(struct site_labels *labels, const struct selection *selection);

/* The slow part of the next. */
uint32_t site_labels_find(struct site_labels *labels, struct site site);

/* The site's first step, valid until the next call. */
static inline const struct label_step *site_labels_of(struct site_labels *labels, struct site site)
{
    uint32_t first = site.skid ? 0 : labels->firsts_by_address[site.address];
    first = first ? first : site_labels_find(labels, site);
    return &labels->steps.items[first];
}
