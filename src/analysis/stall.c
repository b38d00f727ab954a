/* stall.c: see stall.h. */
#include "analysis/stall.h"

#include "isa/traits.h"

enum {
    /* CPUs retire several instructions a cycle, so an interrupt can land this much later. */
    LATE_LIMIT_COUNT = 4,
    /* A division occupies its unit for as long as the others need for this many operations. */
    HIDDEN_BY_DIVISION_COUNT = 6,
    /* Larger loops are not searched for a division that paces them. */
    LOOP_LIMIT_COUNT = 96,
};

/* One block, in which the last instruction precedes the first if the block is a loop. */
struct run {
    const struct instruction *instructions;
    uint32_t first, last;
    bool is_loop;
};

static struct run run_around(const struct flow_graph *graph, uint32_t instruction)
{
    const struct flow_block *block = &graph->blocks.items[graph->block_of[instruction]];
    const struct instruction *all = graph->instructions.items, *last = &all[block->last];
    bool is_loop = last->kind != INSTRUCTION_CALL && last->target_vaddr == all[block->first].vaddr;
    return (struct run){all, block->first, block->last, is_loop};
}

static uint32_t before(const struct run *run, uint32_t instruction)
{
    if (instruction > run->first)
        return instruction - 1;
    return run->is_loop ? run->last : FLOW_NONE;
}

static bool can_stall(const struct traits *traits)
{
    return traits->accesses_memory || traits->cost >= COST_SLOW;
}

bool stall_is_possible(const struct instruction *instruction)
{
    struct traits traits = traits_of(instruction);
    return can_stall(&traits);
}

/* A comparison and its branch retire as one, so a comparison that waits for memory is sampled
 * beyond the branch. Any other branch keeps its samples: it may have been mispredicted. */
static uint32_t cause_at_branch(const struct run *run, uint32_t branch)
{
    if (branch == run->first)
        return branch;
    struct traits traits = traits_of(&run->instructions[branch - 1]);
    bool compares_memory = traits.accesses_memory && traits.registers_written == 0;
    return compares_memory ? branch - 1 : branch;
}

/* Copies, comparisons, counters and the jump that closes a loop are done long before a slow
 * instruction ahead of them, and only retire with it. A step that needs its result is real work. */
static uint32_t skip_bookkeeping(const struct run *run, uint32_t finished)
{
    uint64_t needed = 0;
    uint32_t at = finished;
    for (unsigned count = 0; count <= LATE_LIMIT_COUNT && at != FLOW_NONE; count++) {
        const struct instruction *instruction = &run->instructions[at];
        struct traits traits = traits_of(instruction);
        if (can_stall(&traits)) {
            bool is_next = at == finished || instruction->kind != INSTRUCTION_CALL;
            return is_next && !(traits.registers_written & needed) ? at : finished;
        }
        if (traits.cost == COST_QUICK && !instruction_transfers_control(instruction))
            break;
        if (traits.cost == COST_STEP)
            needed |= traits.registers_read;
        at = before(run, at);
    }
    return finished;
}

/* Whether the result of `start` comes back to it in the next round, through other arithmetic. */
static bool is_in_recurrence(const struct traits *loop, size_t count, size_t start)
{
    uint64_t copies = loop[start].registers_written, derived = 0;
    for (size_t step = 1; step < count; step++) {
        const struct traits *next = &loop[(start + step) % count];
        uint64_t copied = next->cost == COST_FREE ? copies : 0;
        bool is_copy = next->registers_read & copied;
        bool is_derived = next->registers_read & (derived | (copies & ~copied));
        copies = (copies & ~next->registers_written) | (is_copy ? next->registers_written : 0);
        derived = (derived & ~next->registers_written) | (is_derived ? next->registers_written : 0);
    }
    return loop[start].registers_read & derived;
}

static bool is_paced_by_division(const struct traits *loop, size_t count)
{
    size_t division_count = 0, other_count = 0;
    for (size_t i = 0; i < count; i++) {
        division_count += loop[i].cost == COST_DIVIDE;
        other_count += loop[i].cost == COST_SLOW;
    }
    return other_count <= division_count * HIDDEN_BY_DIVISION_COUNT;
}

/* Where a loop's rounds overlap and the divider sets their pace, the arithmetic on a quotient is
 * last to finish, though it runs while the next division does. Removing it would save nothing. */
static uint32_t pacing_division(const struct run *run, uint32_t user)
{
    size_t count = run->last - run->first + 1, at = user - run->first;
    if (!run->is_loop || count > LOOP_LIMIT_COUNT)
        return user;
    struct traits loop[LOOP_LIMIT_COUNT];
    loop[at] = traits_of(&run->instructions[user]);
    if (loop[at].cost != COST_SLOW || loop[at].accesses_memory || loop[at].vector == VECTOR_NONE)
        return user;
    for (size_t i = 0; i < count; i++)
        loop[i] = traits_of(&run->instructions[run->first + i]);
    if (!is_paced_by_division(loop, count) || is_in_recurrence(loop, count, at))
        return user;
    for (uint64_t needed = loop[at].registers_read; at-- > 0;) {
        if (!(loop[at].registers_written & needed))
            continue;
        if (loop[at].cost == COST_DIVIDE)
            return run->first + at;
        needed = (needed & ~loop[at].registers_written) | loop[at].registers_read;
    }
    return user;
}

uint32_t stall_find_cause(const struct flow_graph *graph, uint32_t finished, bool loops_back)
{
    struct run run = run_around(graph, finished);
    while (finished > run.first && run.instructions[finished].kind == INSTRUCTION_PADDING)
        finished--;
    if (run.instructions[finished].kind == INSTRUCTION_BRANCH && !loops_back)
        return cause_at_branch(&run, finished);
    return pacing_division(&run, skip_bookkeeping(&run, finished));
}
