/* skid.c: see skid.h. */
#include "analysis/skid.h"

#include "analysis/stall.h"
#include "isa/traits.h"

/* A block without samples may still have run: it counts as this part of one sample. */
static const double UNSAMPLED_COUNT = 0.25;
/* How much likelier an edge is for staying in a loop, and for leaving an instruction that stalls.
 */
static const double LOOP_ODDS = 64, STALL_ODDS = 8;
/* Less than this part of the likeliest cause's weight is noise. */
static const double LEAST_WEIGHT = 0.03;

/* The likeliest causes so far, heaviest first. */
struct candidates {
    struct candidate {
        uint32_t instruction;
        double weight;
    } items[SKID_CAUSE_LIMIT + 1];
    size_t count;
};

struct skid_model skid_model_over(const struct flow_graph *graph, struct arena *arena)
{
    return (struct skid_model){
        .graph = graph,
        .sample_counts = ARENA_ARRAY(arena, uint64_t, graph->blocks.count),
        .arena = arena,
    };
}

void skid_model_add_samples(struct skid_model *model, uint32_t instruction, uint64_t count)
{
    model->sample_counts[model->graph->block_of[instruction]] += count;
}

/* Samples for each instruction stand in for how often a block ran. */
static double block_frequency(const struct skid_model *model, uint32_t index)
{
    const struct flow_block *block = &model->graph->blocks.items[index];
    return ((double)model->sample_counts[index] + UNSAMPLED_COUNT) /
           (block->last - block->first + 1);
}

static double edge_frequency(const struct skid_model *model, uint32_t from, uint32_t to)
{
    struct flow_neighbours successors = model->graph->blocks.items[from].successors;
    double all = 0;
    for (uint32_t i = 0; i < successors.count; i++)
        all += block_frequency(model, successors.items[i]);
    return block_frequency(model, from) * block_frequency(model, to) / all;
}

static bool is_back_edge(struct skid_model *model, uint32_t from, uint32_t to)
{
    if (!model->forest.loop_of)
        model->forest = loops_find(model->graph, model->arena);
    uint32_t loop = model->forest.loop_of[to];
    return loop != FLOW_NONE && model->forest.loops[loop].header == to &&
           loops_contain(&model->forest, loop, from);
}

static void consider(struct candidates *candidates, struct candidate candidate)
{
    for (size_t i = 0; i < candidates->count; i++)
        if (candidates->items[i].instruction == candidate.instruction)
            return;
    size_t at = candidates->count;
    for (; at > 0 && candidates->items[at - 1].weight < candidate.weight; at--)
        candidates->items[at] = candidates->items[at - 1];
    candidates->items[at] = candidate;
    candidates->count = MIN(candidates->count + 1, SKID_CAUSE_LIMIT);
}

/* What speaks for an edge having been taken. */
enum evidence {
    EVIDENCE_AGAINST, /* It follows a call without samples, which may be one that never returns. */
    EVIDENCE_NONE,
    EVIDENCE_SAMPLES,
};

static enum evidence evidence_for(const struct skid_model *model, uint32_t from)
{
    const struct flow_graph *graph = model->graph;
    if (model->sample_counts[from])
        return EVIDENCE_SAMPLES;
    bool calls = graph->instructions.items[graph->blocks.items[from].last].kind == INSTRUCTION_CALL;
    return calls ? EVIDENCE_AGAINST : EVIDENCE_NONE;
}

static bool repeats_loop(struct skid_model *model, uint32_t from, uint32_t to)
{
    return (model->graph->blocks.items[to].predecessors.count > 1 || to == 0) &&
           is_back_edge(model, from, to);
}

/* A block that may never have run gets no time while one that surely did can explain the samples.
 * A way into a loop cannot stand in for the ways round it. */
static void consider_predecessors(struct skid_model *model, uint32_t block, struct candidates *out)
{
    const struct flow_graph *graph = model->graph;
    struct flow_neighbours predecessors = graph->blocks.items[block].predecessors;
    enum evidence best = EVIDENCE_AGAINST, best_round = EVIDENCE_AGAINST;
    for (uint32_t i = 0; i < predecessors.count; i++) {
        enum evidence evidence = evidence_for(model, predecessors.items[i]);
        best = MAX(best, evidence);
        if (repeats_loop(model, predecessors.items[i], block))
            best_round = MAX(best_round, evidence);
    }
    best_round = MAX(best_round, MIN(best, EVIDENCE_NONE));
    for (uint32_t i = 0; i < predecessors.count; i++) {
        uint32_t from = predecessors.items[i];
        bool loops_back = repeats_loop(model, from, block);
        if (evidence_for(model, from) < (loops_back ? best_round : best))
            continue;
        uint32_t cause = stall_find_cause(graph, graph->blocks.items[from].last, loops_back);
        double weight = edge_frequency(model, from, block) * (loops_back ? LOOP_ODDS : 1) *
                        (stall_is_possible(&graph->instructions.items[cause]) ? STALL_ODDS : 1);
        consider(out, (struct candidate){cause, weight});
    }
}

static size_t share_out(struct candidates *candidates, uint32_t whole_share, struct skid_cause *out)
{
    const struct candidate *items = candidates->items;
    double all = 0;
    size_t count = 0;
    while (count < candidates->count && items[count].weight >= items[0].weight * LEAST_WEIGHT)
        all += items[count++].weight;
    uint32_t left = whole_share;
    for (size_t i = count; i-- > 0;) {
        uint32_t share = i == 0 ? left : (uint32_t)(whole_share * items[i].weight / all);
        out[i] = (struct skid_cause){items[i].instruction, share};
        left -= share;
    }
    return count;
}

size_t skid_model_causes(struct skid_model *model, uint32_t sampled, uint32_t whole_share,
                         struct skid_cause out[SKID_CAUSE_LIMIT])
{
    const struct flow_graph *graph = model->graph;
    if (traits_of(&graph->instructions.items[sampled]).repeats)
        return 0;
    uint32_t block = graph->block_of[sampled];
    struct candidates candidates = {0};
    if (sampled == graph->blocks.items[block].first)
        consider_predecessors(model, block, &candidates);
    else
        consider(&candidates, (struct candidate){stall_find_cause(graph, sampled - 1, false), 1});
    size_t count = share_out(&candidates, whole_share, out);
    return count == 1 && out[0].instruction == sampled ? 0 : count;
}
