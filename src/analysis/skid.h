/* skid.h: finds the instruction that a sample's time belongs to.
 *
 * A timer interrupt waits for the oldest unfinished instruction, so the sampled address is that of
 * the next one. The model goes back along the control-flow graph, and never leaves the function.
 * Threads: one for each model. */
#pragma once

#include "isa/loops.h"

enum {
    SKID_CAUSE_LIMIT = 4
};

struct skid_cause {
    uint32_t instruction;
    uint32_t share;
};

struct skid_model {
    const struct flow_graph *graph;
    uint64_t *sample_counts;   /* By block. */
    struct loop_forest forest; /* Found when first needed. */
    struct arena *arena;
};

/* Borrows the graph, and keeps its own memory in `arena`. */
struct skid_model skid_model_over(const struct flow_graph *graph, struct arena *arena);
/* Add all samples before asking for causes: they tell which way execution came. */
void skid_model_add_samples(struct skid_model *model, uint32_t instruction, uint64_t count);
/* Gives the number of causes, or 0 if samples at `sampled` stay there. The causes are different
 * instructions, and their shares add up to `whole_share`. */
size_t skid_model_causes(struct skid_model *model, uint32_t sampled, uint32_t whole_share,
                         struct skid_cause out[SKID_CAUSE_LIMIT]);
