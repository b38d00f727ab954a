#include "analysis/wait_loops.h"

#include <string.h>

#include "isa/loops.h"
#include "isa/traits.h"

enum {
    /* An unoptimised wait on a C++ atomic takes about half of this. A longer way round is work. */
    TIGHT_INSTRUCTION_LIMIT = 48,
    /* The search for one way round stops here, so that any code takes linear time. */
    SEARCH_BLOCK_LIMIT = 256,
};

static const uint8_t pause_bytes[] = {0xf3, 0x90};

struct finder {
    const struct flow_graph *graph;
    struct loop_forest forest;
    uint8_t *flags;
    bool *loop_waits, *loop_accesses_memory;
};

/* A block that the search reached, and how. */
struct visit {
    uint32_t block, from, instruction_count;
};

bool wait_loops_may_be_in(struct bytes code)
{
    const uint8_t *end = code.data + code.size_bytes;
    for (const uint8_t *at = code.data; end - at >= 2; at++) {
        at = memchr(at, pause_bytes[0], end - at - 1);
        if (!at || at[1] == pause_bytes[1])
            return at != NULL;
    }
    return false;
}

static bool is_pause(const struct instruction *instruction)
{
    return instruction->length_bytes == sizeof pause_bytes &&
           memcmp(instruction->bytes, pause_bytes, sizeof pause_bytes) == 0;
}

static void mark_block(struct finder *finder, uint32_t index, enum wait_loop_flag flag)
{
    const struct flow_block *block = &finder->graph->blocks.items[index];
    for (uint32_t i = block->first; i <= block->last; i++)
        finder->flags[i] |= flag;
}

static bool was_visited(const struct visit *visits, size_t count, uint32_t block)
{
    for (size_t i = 0; i < count; i++) {
        if (visits[i].block == block)
            return true;
    }
    return false;
}

/* The way keeps out of inner loops, whose length says nothing about their time. */
static void mark_shortest_way_round(struct finder *finder, uint32_t start)
{
    const uint32_t *loop_of = finder->forest.loop_of;
    struct visit visits[SEARCH_BLOCK_LIMIT] = {{start, FLOW_NONE, 0}};
    for (uint32_t at = 0, count = 1; at < count; at++) {
        const struct flow_block *block = &finder->graph->blocks.items[visits[at].block];
        uint32_t length = visits[at].instruction_count + block->last - block->first + 1;
        for (uint32_t i = 0; i < block->successors.count && length <= TIGHT_INSTRUCTION_LIMIT;
             i++) {
            uint32_t next = block->successors.items[i];
            if (next == start) {
                for (uint32_t step = at; step != FLOW_NONE; step = visits[step].from)
                    mark_block(finder, visits[step].block, WAIT_LOOP_TIGHT);
                return;
            }
            if (count < SEARCH_BLOCK_LIMIT && loop_of[next] == loop_of[start] &&
                !was_visited(visits, count, next))
                visits[count++] = (struct visit){next, at, length};
        }
    }
}

static void mark_pause(struct finder *finder, uint32_t instruction)
{
    /* The timer's interrupt lands on the instruction after it. */
    finder->flags[instruction] |= WAIT_LOOP_TIGHT;
    if (instruction + 1 < finder->graph->instructions.count)
        finder->flags[instruction + 1] |= WAIT_LOOP_TIGHT;
    uint32_t block = finder->graph->block_of[instruction], loop = finder->forest.loop_of[block];
    if (loop == FLOW_NONE)
        return;
    mark_shortest_way_round(finder, block);
    finder->loop_waits[loop] = true;
}

/* A loop that touches no memory only counts pauses, and the loop around it does the waiting. */
static void mark_wide_loops(struct finder *finder)
{
    const struct loop_forest *forest = &finder->forest;
    for (uint32_t loop = 0; loop < forest->count; loop++) {
        uint32_t parent = forest->loops[loop].parent;
        if (finder->loop_waits[loop] && !finder->loop_accesses_memory[loop] && parent != FLOW_NONE)
            finder->loop_waits[parent] = true;
    }
    for (uint32_t loop = forest->count; loop-- > 0;) {
        if (forest->loops[loop].parent != FLOW_NONE)
            finder->loop_waits[loop] |= finder->loop_waits[forest->loops[loop].parent];
    }
    for (uint32_t block = 0; block < finder->graph->blocks.count; block++) {
        if (forest->loop_of[block] != FLOW_NONE && finder->loop_waits[forest->loop_of[block]])
            mark_block(finder, block, WAIT_LOOP_WIDE);
    }
}

static bool has_pause(const struct flow_graph *graph)
{
    VEC_EACH(instruction, &graph->instructions) {
        if (is_pause(instruction))
            return true;
    }
    return false;
}

uint8_t *wait_loops_find(const struct flow_graph *graph, struct arena *arena)
{
    uint8_t *flags = ARENA_ARRAY(arena, uint8_t, graph->instructions.count);
    if (!has_pause(graph)) /* Its two bytes also occur in operands. */
        return flags;
    struct finder finder = {.graph = graph, .forest = loops_find(graph, arena), .flags = flags};
    finder.loop_waits = ARENA_ARRAY(arena, bool, finder.forest.count);
    finder.loop_accesses_memory = ARENA_ARRAY(arena, bool, finder.forest.count);
    for (uint32_t i = 0; i < graph->instructions.count; i++) {
        const struct instruction *instruction = &graph->instructions.items[i];
        uint32_t loop = finder.forest.loop_of[graph->block_of[i]];
        if (is_pause(instruction))
            mark_pause(&finder, i);
        else if (loop != FLOW_NONE && traits_of(instruction).accesses_memory)
            finder.loop_accesses_memory[loop] = true;
    }
    mark_wide_loops(&finder);
    return finder.flags;
}
