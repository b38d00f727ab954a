/* flat_sums.h: the self and total time of each context and label. That takes no call tree, which
 * for a million stacks would cost several times as much. */
#pragma once

#include "query/selection.h"
#include "query/site_labels.h"

struct flat_sum {
    uint32_t context, label;
    uint32_t forms;      /* A set of enum frame_form. */
    uint32_t open_count; /* While the sums are made: its frames in the current stack. */
    uint64_t self_ns;
    uint64_t total_ns; /* Recursion counts once. */
    uint64_t sample_count;
    uint64_t class_ns[TIME_CLASS_COUNT]; /* Of the self time, without waits. */
};

struct flat_sums {
    VEC(struct flat_sum) list; /* In order of context. */
};

void flat_sums_find(const struct selection *selection, struct call_labeller labeller,
                    struct flat_sums *out);
void flat_sums_release(struct flat_sums *sums);
