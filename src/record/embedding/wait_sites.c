/* wait_sites.c: flags the addresses whose code shows that they wait, so that a report can class
 * their time without the binary. */
#include "analysis/wait_loops.h"
#include "record/embedding/embedding_state.h"
#include "unwind/known_code.h"

bool embedding_may_pause(const struct sampled_function *function)
{
    for (size_t i = 0; function->object && i < function->code.part_count; i++) {
        if (wait_loops_may_be_in(function->code.parts[i].bytes))
            return true;
    }
    return false;
}

void embedding_find_wait_loops(struct sampled_function *function, struct flow_graph *graph)
{
    const uint8_t *flags = wait_loops_find(graph, &graph->arena);
    VEC_EACH(address, &function->addresses) {
        uint32_t at = flow_graph_instruction_around(graph, (*address)->vaddr);
        if (at != FLOW_NONE)
            (*address)->wait_flags = (flags[at] & WAIT_LOOP_TIGHT ? WAIT_SITE_TIGHT_LOOP : 0) |
                                     (flags[at] & WAIT_LOOP_WIDE ? WAIT_SITE_WIDE_LOOP : 0);
    }
}

static void write_module(struct resolution *resolution, uint32_t module)
{
    const struct store_reader *result = resolution_result(resolution);
    const struct wait_site_row *old_rows = store_reader_rows(result, TABLE_WAIT_SITES);
    size_t count = 0;
    const struct resolution_address *addresses = resolution_addresses(resolution, module, &count);
    const struct object_file *object = count ? resolution_object(resolution, module) : NULL;
    for (const struct resolution_address *at = addresses; object && at < addresses + count; at++) {
        struct wait_site_row row = {at->id, at->wait_flags};
        if (!at->is_return && known_code_follows_system_call(object, at->vaddr))
            row.flags |= WAIT_SITE_SYSTEM_CALL;
        bool is_known = at->id <= store_reader_count(result, TABLE_WAIT_SITES);
        if (row.flags && row.flags != old_rows[is_known ? at->id : 0].flags)
            store_batch_add(resolution_batch(resolution), TABLE_WAIT_SITES, &row);
    }
}

void embedding_write_wait_sites(struct embedding *embedding)
{
    const struct store_reader *result = resolution_result(embedding->resolution);
    for (uint32_t module = 1; module <= store_reader_count(result, TABLE_MODULES); module++)
        write_module(embedding->resolution, module);
}
