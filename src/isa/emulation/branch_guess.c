/* branch_guess.c: chooses the way at a branch on a value that is not known, such as a comparison of
 * floats. Ending the burst there would hide all that follows such a branch in a loop. */
#include "base/hash.h"
#include "isa/emulation/machine.h"

enum {
    SEARCH_STEP_LIMIT = 128,
    SEARCH_FORK_LIMIT = 16,
    LOOP_EXIT_ODDS = 4,
};

/* Follows every way from `vaddr` a little, in turns. */
static bool leads_to_sample(struct emulator *emulator, uint64_t vaddr)
{
    uint64_t ways[SEARCH_FORK_LIMIT] = {vaddr};
    size_t way_count = 1;
    for (size_t step = 0; step < SEARCH_STEP_LIMIT && way_count; step++) {
        emulator->search_count++;
        uint64_t *way = &ways[step % way_count];
        if (emulator->source->is_sampled(emulator->source->context, *way))
            return true;
        const struct cached_operation *cached =
            operation_cache_at(&emulator->cache, emulator->source, *way);
        const struct operation *operation = cached ? &cached->operation : NULL;
        bool is_direct = operation && operation->operands[0].kind == OPERAND_RELATIVE;
        if (!operation || operation->kind == OPERATION_STOP ||
            operation->kind == OPERATION_RETURN ||
            (operation->kind == OPERATION_JUMP && !is_direct)) {
            *way = ways[--way_count];
            continue;
        }
        *way += operation->length_bytes;
        if (operation->kind == OPERATION_JUMP)
            *way += operation->constant;
        else if (is_direct && way_count < SEARCH_FORK_LIMIT)
            ways[way_count++] = *way + operation->constant;
    }
    return false;
}

static enum guess guess_by_samples(struct emulator *emulator, uint64_t next_vaddr,
                                   uint64_t target_vaddr)
{
    __auto_type memo = &emulator->guesses[hash_u64(next_vaddr) % GUESS_MEMO_COUNT];
    if (memo->vaddr != next_vaddr) {
        bool may_jump = leads_to_sample(emulator, target_vaddr);
        memo->vaddr = next_vaddr;
        memo->guess = may_jump ? GUESS_TAKEN : GUESS_NOT_TAKEN;
        if (may_jump == leads_to_sample(emulator, next_vaddr))
            memo->guess = GUESS_EITHER;
    }
    return memo->guess;
}

bool branch_guess(struct emulator *emulator, uint64_t next_vaddr, uint64_t target_vaddr)
{
    enum guess guess = guess_by_samples(emulator, next_vaddr, target_vaddr);
    if (guess != GUESS_EITHER)
        return guess == GUESS_TAKEN;
    return machine_random(emulator) % (target_vaddr < next_vaddr ? LOOP_EXIT_ODDS : 2) != 0;
}
