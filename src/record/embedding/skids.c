/* skids.c: works out and writes where corrected attribution moves each sampled address. */
#include "analysis/skid.h"
#include "record/embedding/embedding_state.h"

/* FLOW_NONE for an address that was not sampled, or that the decoder does not see as a start. */
static uint32_t sampled_instruction(const struct flow_graph *graph,
                                    const struct resolution_address *address)
{
    if (address->is_return || address->self_count == 0)
        return FLOW_NONE;
    return flow_graph_instruction_at(graph, address->vaddr);
}

void embedding_find_skids(struct sampled_function *function, const struct flow_graph *graph)
{
    CLEANUP(arena_release) struct arena scratch = {0};
    struct skid_model model = skid_model_over(graph, &scratch);
    VEC_EACH(address, &function->addresses) {
        uint32_t sampled = sampled_instruction(graph, *address);
        if (sampled != FLOW_NONE)
            skid_model_add_samples(&model, sampled, (*address)->self_count);
    }
    VEC_EACH(address, &function->addresses) {
        uint32_t sampled = sampled_instruction(graph, *address);
        if (sampled == FLOW_NONE)
            continue;
        struct skid_cause causes[SKID_CAUSE_LIMIT];
        size_t count = skid_model_causes(&model, sampled, SKID_WHOLE_SHARE, causes);
        for (size_t i = 0; i < count; i++) {
            uint64_t vaddr = graph->instructions.items[causes[i].instruction].vaddr;
            VEC_PUSH(&function->moves, (struct moved_share){.address = *address,
                                                            .vaddr = vaddr,
                                                            .share = causes[i].share});
        }
    }
}

/* A chain is written from its end, so its head is the last of the moves. */
static bool improves_chain(struct resolution *resolution, uint32_t module,
                           const struct moved_share *moves, size_t count)
{
    const struct skid_row *old = store_reader_rows(resolution_result(resolution), TABLE_SKIDS);
    uint32_t skid = moves->address->skid;
    for (size_t i = count; i-- > 0; skid = old[skid].next) {
        uint32_t found = embedding_move_location(resolution, module, &moves[i]);
        if (embedding_replaces(resolution, found, old[skid].location))
            return true;
    }
    return false;
}

static void write_chain(struct resolution *resolution, uint32_t module,
                        const struct moved_share *moves, size_t count, uint32_t *last_id)
{
    for (size_t i = 0; i < count; i++) {
        struct skid_row row = {
            .offset = moves[i].vaddr,
            .location = embedding_move_location(resolution, module, &moves[i]),
            .share = moves[i].share,
            .next = i ? *last_id : 0,
        };
        store_batch_add(resolution_batch(resolution), TABLE_SKIDS, &row);
        ++*last_id;
    }
    moves->address->skid = *last_id;
}

void embedding_write_skids(struct embedding *embedding)
{
    struct resolution *resolution = embedding->resolution;
    uint32_t last_id = store_reader_count(resolution_result(resolution), TABLE_SKIDS);
    VEC_EACH(function, &embedding->functions) {
        const struct moved_share *moves = function->moves.items;
        for (size_t first = 0, end = 0; first < function->moves.count; first = end) {
            while (end < function->moves.count && moves[end].address == moves[first].address)
                end++;
            if (improves_chain(resolution, function->module, moves + first, end - first))
                write_chain(resolution, function->module, moves + first, end - first, &last_id);
        }
    }
}
