/* loop_times.c: sums the time of instructions into the loops around them. */
#include "query/code/loop_times.h"

#include <inttypes.h>

#include "base/memory.h"

/* Loops that are nested deeper count as part of the one around them. */
enum {
    DEPTH_LIMIT = 32
};

/* Adds the loops around the instruction, outermost first. Gives the innermost, or FLOW_NONE. */
static uint32_t add_nest(struct timed_loops *loops, struct code_place place)
{
    const struct loop_forest *forest = &place.listing->forest;
    CLEANUP(vec_release) VEC(uint32_t) nest = {0};
    uint32_t loop = forest->loop_of[place.listing->graph.block_of[place.instruction]];
    for (; loop != FLOW_NONE; loop = forest->loops[loop].parent) {
        /* How tangled cycles nest, such as an interpreter's handlers, depends on the search alone.
         */
        uint32_t parent = forest->loops[loop].parent;
        if (parent == FLOW_NONE || !forest->loops[loop].has_side_entry ||
            !forest->loops[parent].has_side_entry)
            VEC_PUSH(&nest, loop);
    }
    uint32_t index = FLOW_NONE;
    for (uint32_t depth = 0; depth < MIN(nest.count, DEPTH_LIMIT); depth++) {
        struct timed_loop next = {place.listing, nest.items[nest.count - 1 - depth], index,
                                  .depth = depth};
        index = id_map_intern(&loops->ids, id_map_pair(place.listing->first_code, next.loop)) - 1;
        if (index == loops->all.count)
            VEC_PUSH(&loops->all, next);
    }
    return index;
}

/* `innermost` is by label. False if no loop is that deep. */
static bool add_times_at(const struct call_tree *tree, const uint32_t *innermost, uint32_t depth,
                         struct timed_loops *loops)
{
    struct timed_loop *all = loops->all.items;
    CLEANUP(memory_cleanup) uint32_t *groups = memory_alloc(tree->nodes.count, sizeof *groups);
    bool has_loop = false;
    for (size_t node = 1; node < tree->nodes.count; node++) {
        uint32_t index = innermost[tree->nodes.items[node].label];
        if (index == FLOW_NONE || all[index].depth < depth)
            continue;
        uint64_t self_ns = tree->nodes.items[node].self_ns;
        all[index].self_ns += all[index].depth == depth ? self_ns : 0;
        while (all[index].depth > depth)
            index = all[index].parent;
        all[index].nest_ns += self_ns;
        groups[node] = index + 1;
        has_loop = true;
    }
    CLEANUP(memory_cleanup)
    uint64_t *totals_ns = call_tree_count_once(tree, groups, loops->all.count);
    for (size_t node = 1; node < tree->nodes.count; node++)
        if (groups[node])
            all[groups[node] - 1].total_ns += totals_ns[node];
    return has_loop;
}

static void add_widths(const struct listings *listings, struct timed_loops *loops)
{
    CLEANUP(arena_release) struct arena scratch = {0};
    unsigned **widths = ARENA_ARRAY(&scratch, unsigned *, listings->all.count);
    VEC_EACH(loop, &loops->all) {
        unsigned **bits = &widths[loop->listing - listings->all.items];
        if (!*bits)
            *bits = loops_vector_bits(&loop->listing->graph, &loop->listing->forest, &scratch);
        loop->vector_bits = (*bits)[loop->loop];
    }
}

void loop_times_measure(const struct code_times *code, struct timed_loops *out)
{
    CLEANUP(memory_cleanup)
    uint32_t *innermost = memory_alloc(code->places.count, sizeof *innermost);
    innermost[0] = FLOW_NONE;
    for (size_t label = 1; label < code->places.count; label++)
        innermost[label] = add_nest(out, code->places.items[label]);
    for (uint32_t depth = 0; add_times_at(&code->tree, innermost, depth, out);)
        depth++;
    add_widths(&code->listings, out);
}

void loop_times_release(struct timed_loops *loops)
{
    vec_release(&loops->all);
    id_map_release(&loops->ids);
}

struct cell loop_address_cell(const struct timed_loop *loop, struct arena *arena)
{
    const struct flow_graph *graph = &loop->listing->graph;
    uint32_t head = graph->blocks.items[loop->listing->forest.loops[loop->loop].header].first;
    return cell_text(arena_printf(arena, "0x%" PRIx64, graph->instructions.items[head].vaddr));
}
