/* embedding.c: the course of the embedding step. */
#include <stdlib.h>

#include "base/memory.h"
#include "base/os_thread.h"
#include "record/embedding/embedding_state.h"

static struct bytes data_at(const void *object, uint64_t vaddr)
{
    return object ? object_file_bytes_at(object, vaddr) : (struct bytes){0};
}

static void analyse(void *context, size_t index, unsigned worker)
{
    (void)worker;
    struct sampled_function *function = &((struct embedding *)context)->functions.items[index];
    /* With neither lines nor code in the result, a sample would move within one row of any view. */
    bool needs_skids = function->is_chosen || (function->self_count && function->has_debug_info);
    bool may_pause = embedding_may_pause(function);
    if (!needs_skids && !may_pause)
        return;
    function->code.data_at = data_at;
    function->code.context = function->object;
    CLEANUP(flow_graph_release) struct flow_graph graph = {0};
    flow_graph_build(&function->code, &graph);
    if (may_pause)
        embedding_find_wait_loops(function, &graph);
    if (needs_skids)
        embedding_find_skids(function, &graph);
    if (function->is_chosen)
        embedding_outline_code(function, &graph);
}

struct error *embedding_plan(struct resolution *resolution, struct embedding **out)
{
    CLEANUP(embedding_cleanup) struct embedding *embedding = MEMORY_NEW(struct embedding);
    embedding->resolution = resolution;
    TRY(embedding_choose(embedding));
    embedding_gather_announced(embedding);
    os_thread_for_each(embedding->functions.count, analyse, embedding);
    embedding_locate_announced(embedding);
    VEC_EACH(function, &embedding->functions) {
        if (!function->object)
            continue;
        VEC_EACH(move, &function->moves)
            resolution_want(resolution, function->module, move->vaddr);
        for (size_t part = 0; part < function->code.part_count; part++) {
            VEC_EACH(offset, &function->line_starts[part])
                resolution_want(resolution, function->module,
                                function->code.parts[part].vaddr + *offset);
        }
    }
    *out = TAKE(embedding);
    return NULL;
}

void embedding_write(struct embedding *embedding)
{
    embedding_write_skids(embedding);
    embedding_write_wait_sites(embedding);
    embedding_write_code(embedding);
    embedding_write_sources(embedding);
}

void embedding_destroy(struct embedding *embedding)
{
    if (!embedding)
        return;
    VEC_EACH(function, &embedding->functions) {
        vec_release(&function->addresses);
        vec_release(&function->moves);
        vec_release(&function->tables);
        vec_release(&function->target_vaddrs);
        vec_release(&function->last_call_vaddrs);
        for (size_t part = 0; part < FLOW_PART_LIMIT; part++)
            vec_release(&function->line_starts[part]);
    }
    vec_release(&embedding->functions);
    free(embedding->is_asked_for);
    free(embedding);
}
