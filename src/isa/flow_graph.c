/* flow_graph.c: see flow_graph.h. */
#include "isa/flow_graph.h"

#include "isa/jump_table.h"

/* Every indirect jump of an interpreter may reach every handler. Past this, they get no edges. */
enum {
    INDIRECT_EDGE_LIMIT = 1 << 18
};

/* From the last instruction of one block to the first of another. */
struct edge {
    uint32_t from, to;
};

struct builder {
    const struct flow_source *source;
    struct flow_graph *graph;
    bool *starts_block, *is_target, *falls_through; /* By instruction. */
    VEC(struct edge) edges;
    VEC(uint32_t) blind_jumps; /* Indirect jumps whose targets are unknown. */
    size_t indirect_edge_count;
};

uint32_t flow_graph_instruction_around(const struct flow_graph *graph, uint64_t vaddr)
{
    const struct instruction *instructions = graph->instructions.items;
    for (size_t part = 0; part < FLOW_PART_LIMIT; part++) {
        size_t low = part ? graph->part_ends[part - 1] : 0, high = graph->part_ends[part];
        if (low >= high)
            continue;
        while (high - low > 1) {
            size_t middle = low + (high - low) / 2;
            if (instructions[middle].vaddr <= vaddr)
                low = middle;
            else
                high = middle;
        }
        if (vaddr - instructions[low].vaddr < instructions[low].length_bytes)
            return low;
    }
    return FLOW_NONE;
}

uint32_t flow_graph_instruction_at(const struct flow_graph *graph, uint64_t vaddr)
{
    uint32_t found = flow_graph_instruction_around(graph, vaddr);
    return found != FLOW_NONE && graph->instructions.items[found].vaddr == vaddr ? found
                                                                                 : FLOW_NONE;
}

/* False if no instruction of the function starts there. */
static bool add_jump(struct builder *builder, uint32_t from, uint64_t target_vaddr)
{
    uint32_t to = flow_graph_instruction_at(builder->graph, target_vaddr);
    if (to == FLOW_NONE)
        return false;
    builder->starts_block[to] = builder->is_target[to] = true;
    VEC_PUSH(&builder->edges, (struct edge){from, to});
    return true;
}

/* A table without a range check ends at the first entry that leads to no instruction. */
static bool follow_table(struct builder *builder, uint32_t jump)
{
    const struct flow_source *source = builder->source;
    struct jump_table table;
    if (!source->data_at || !jump_table_find(builder->graph->instructions.items, jump, &table))
        return false;
    struct bytes data = source->data_at(source->context, table.vaddr);
    size_t limit = MIN(table.entry_limit, data.size_bytes / table.entry_bytes), count = 0;
    limit = MIN(limit, INDIRECT_EDGE_LIMIT - builder->indirect_edge_count);
    while (
        count < limit &&
        add_jump(builder, jump, jump_table_target(&table, data.data + count * table.entry_bytes)))
        count++;
    if (count == 0)
        return false;
    builder->indirect_edge_count += count;
    VEC_PUSH(&builder->graph->tables,
             (struct flow_span){table.vaddr, {data.data, count * table.entry_bytes}});
    return true;
}

static bool can_fall_through(const struct flow_source *source,
                             const struct instruction *instruction)
{
    if (instruction->kind == INSTRUCTION_CALL && source->never_returns)
        return !source->never_returns(source->context, instruction->target_vaddr);
    return instruction->kind != INSTRUCTION_JUMP && instruction->kind != INSTRUCTION_RETURN &&
           instruction->kind != INSTRUCTION_TRAP;
}

static void follow_instruction(struct builder *builder, uint32_t index)
{
    const struct instruction_list *all = &builder->graph->instructions;
    const struct instruction *instruction = &all->items[index];
    bool jumps = instruction->kind == INSTRUCTION_JUMP || instruction->kind == INSTRUCTION_BRANCH;
    builder->falls_through[index] =
        index + 1 < all->count &&
        instruction[1].vaddr == instruction->vaddr + instruction->length_bytes &&
        can_fall_through(builder->source, instruction);
    if (jumps || !builder->falls_through[index])
        builder->starts_block[index + 1] = true;
    if (!jumps)
        return;
    if (!instruction->is_indirect)
        add_jump(builder, index, instruction->target_vaddr);
    else if (!instruction->target_vaddr && !follow_table(builder, index))
        VEC_PUSH(&builder->blind_jumps, index);
}

static bool is_reached(const struct builder *builder, uint32_t index)
{
    return index == 0 || builder->is_target[index] || builder->falls_through[index - 1];
}

static void split_into_blocks(struct builder *builder)
{
    struct flow_graph *graph = builder->graph;
    struct flow_block *block = NULL;
    for (uint32_t i = 0; i < graph->instructions.count; i++) {
        bool is_nop = graph->instructions.items[i].kind == INSTRUCTION_PADDING;
        if (!block || builder->starts_block[i] || (block->is_padding && !is_nop)) {
            struct flow_block next = {.first = i, .is_padding = is_nop && !is_reached(builder, i)};
            block = VEC_PUSH(&graph->blocks, next);
        }
        if (block->is_padding)
            builder->falls_through[i] = false;
        block->last = i;
        graph->block_of[i] = graph->blocks.count - 1;
    }
}

/* Code that nothing else leads to is what the jumps with unknown targets must lead to. */
static void add_implied_edges(struct builder *builder)
{
    VEC_EACH(block, &builder->graph->blocks) {
        if (builder->falls_through[block->last])
            VEC_PUSH(&builder->edges, (struct edge){block->last, block->last + 1});
        if (block->is_padding || is_reached(builder, block->first) ||
            builder->indirect_edge_count + builder->blind_jumps.count > INDIRECT_EDGE_LIMIT)
            continue;
        builder->indirect_edge_count += builder->blind_jumps.count;
        VEC_EACH(jump, &builder->blind_jumps)
            VEC_PUSH(&builder->edges, (struct edge){*jump, block->first});
    }
}

static void make_room(struct flow_neighbours *neighbours, uint32_t **room)
{
    neighbours->items = *room;
    *room += neighbours->count;
    neighbours->count = 0;
}

static void link_blocks(struct builder *builder)
{
    struct flow_graph *graph = builder->graph;
    struct flow_block *blocks = graph->blocks.items;
    VEC_EACH(edge, &builder->edges) {
        *edge = (struct edge){graph->block_of[edge->from], graph->block_of[edge->to]};
        blocks[edge->from].successors.count++;
        blocks[edge->to].predecessors.count++;
    }
    uint32_t *room = ARENA_ARRAY(&graph->arena, uint32_t, 2 * builder->edges.count);
    VEC_EACH(block, &graph->blocks) {
        make_room(&block->successors, &room);
        make_room(&block->predecessors, &room);
    }
    VEC_EACH(edge, &builder->edges) {
        struct flow_neighbours *out = &blocks[edge->from].successors;
        struct flow_neighbours *in = &blocks[edge->to].predecessors;
        /* A table names a target once for each of its cases. */
        if (in->count > 0 && in->items[in->count - 1] == edge->from)
            continue;
        out->items[out->count++] = edge->to;
        in->items[in->count++] = edge->from;
    }
}

void flow_graph_build(const struct flow_source *source, struct flow_graph *out)
{
    for (size_t i = 0; i < source->part_count; i++) {
        instruction_decode_all(source->parts[i].bytes, source->parts[i].vaddr, source->is_32_bit,
                               &out->instructions);
        out->part_ends[i] = out->instructions.count;
    }
    size_t count = out->instructions.count;
    out->block_of = ARENA_ARRAY(&out->arena, uint32_t, count);
    struct builder builder = {
        .source = source,
        .graph = out,
        .starts_block = ARENA_ARRAY(&out->arena, bool, count + 1),
        .is_target = ARENA_ARRAY(&out->arena, bool, count),
        .falls_through = ARENA_ARRAY(&out->arena, bool, count),
    };
    for (uint32_t i = 0; i < count; i++)
        follow_instruction(&builder, i);
    split_into_blocks(&builder);
    add_implied_edges(&builder);
    link_blocks(&builder);
    vec_release(&builder.edges);
    vec_release(&builder.blind_jumps);
}

void flow_graph_release(struct flow_graph *graph)
{
    vec_release(&graph->instructions);
    vec_release(&graph->blocks);
    vec_release(&graph->tables);
    arena_release(&graph->arena);
}
