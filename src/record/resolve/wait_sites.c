#include "record/resolve/wait_sites.h"

#include <string.h>

#include "analysis/wait_loops.h"

/* The part of a function that the latest address was in. */
struct function_waits {
    struct code_range range;
    struct flow_graph graph;
    uint8_t *flags; /* By instruction, or NULL if it never pauses. */
};

static void function_waits_release(struct function_waits *waits)
{
    flow_graph_release(&waits->graph);
    *waits = (struct function_waits){0};
}

static void look_at_function(struct resolution *resolution, uint32_t module, uint64_t vaddr,
                             struct function_waits *waits)
{
    function_waits_release(waits);
    const struct object_file *object = resolution_object(resolution, module);
    struct code_range ranges[FLOW_PART_LIMIT];
    struct flow_source source = {
        .part_count = resolution_extent(resolution, module, vaddr, ranges),
        .is_32_bit = object_file_is_32_bit(object),
    };
    bool may_pause = false, is_too_large = false;
    for (size_t i = 0; i < source.part_count; i++) {
        struct bytes code = object_file_bytes_at(object, ranges[i].start_vaddr);
        code.size_bytes = MIN(code.size_bytes, ranges[i].end_vaddr - ranges[i].start_vaddr);
        source.parts[i] = (struct flow_span){ranges[i].start_vaddr, code};
        is_too_large |= code.size_bytes > FLOW_CODE_LIMIT_BYTES;
        may_pause |= !is_too_large && code.size_bytes && wait_loops_may_be_in(code);
        if (vaddr >= ranges[i].start_vaddr && vaddr < ranges[i].end_vaddr)
            waits->range = ranges[i];
    }
    if (!may_pause || is_too_large)
        return;
    flow_graph_build(&source, &waits->graph);
    waits->flags = wait_loops_find(&waits->graph, &waits->graph.arena);
}

static uint32_t loop_flags_at(const struct function_waits *waits, uint64_t vaddr)
{
    uint32_t at = waits->flags ? flow_graph_instruction_around(&waits->graph, vaddr) : FLOW_NONE;
    unsigned flags = at == FLOW_NONE ? 0 : waits->flags[at];
    return (flags & WAIT_LOOP_TIGHT ? WAIT_SITE_TIGHT_LOOP : 0) |
           (flags & WAIT_LOOP_WIDE ? WAIT_SITE_WIDE_LOOP : 0);
}

static bool follows_system_call(const struct object_file *object, uint64_t vaddr)
{
    static const uint8_t syscall_bytes[] = {0x0f, 0x05};
    struct bytes before = object_file_bytes_at(object, vaddr - sizeof syscall_bytes);
    return before.size_bytes >= sizeof syscall_bytes &&
           memcmp(before.data, syscall_bytes, sizeof syscall_bytes) == 0;
}

void wait_sites_write(struct resolution *resolution, uint32_t module)
{
    const struct object_file *object = resolution_object(resolution, module);
    const struct store_reader *result = resolution_result(resolution);
    const struct wait_site_row *old_rows = store_reader_rows(result, TABLE_WAIT_SITES);
    size_t count = 0;
    const struct resolution_address *addresses = resolution_addresses(resolution, module, &count);
    CLEANUP(function_waits_release) struct function_waits waits = {0};
    for (const struct resolution_address *at = addresses; object && at < addresses + count; at++) {
        if (at->vaddr >= waits.range.end_vaddr)
            look_at_function(resolution, module, at->vaddr, &waits);
        struct wait_site_row row = {at->id, loop_flags_at(&waits, at->vaddr)};
        if (!at->is_return && follows_system_call(object, at->vaddr))
            row.flags |= WAIT_SITE_SYSTEM_CALL;
        bool is_known = at->id <= store_reader_count(result, TABLE_WAIT_SITES);
        if (row.flags && row.flags != old_rows[is_known ? at->id : 0].flags)
            store_batch_add(resolution_batch(resolution), TABLE_WAIT_SITES, &row);
    }
}
