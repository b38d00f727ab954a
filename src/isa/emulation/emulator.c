/* emulator.c: the course of a burst: jumps, the stack, and the list of accesses. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/units.h"
#include "base/x86.h"
#include "isa/emulation/machine.h"

enum {
    SLOT_BYTES = 8
};

/* Within this of the stack pointer, rbp is taken to be a frame pointer. */
#define FRAME_LIMIT_BYTES MIB

struct emulator *emulator_create(void)
{
    return MEMORY_NEW(struct emulator);
}

void emulator_destroy(struct emulator *emulator)
{
    if (!emulator)
        return;
    vec_release(&emulator->burst.accesses);
    operation_cache_release(&emulator->cache);
    free(emulator);
}

static struct flags flags_of(struct emulator *emulator, uint32_t bits)
{
    enum {
        CARRY = 1 << 0,
        PARITY = 1 << 2,
        ZERO = 1 << 6,
        SIGN = 1 << 7,
        OVERFLOWED = 1 << 11
    };
    uint16_t doubt = bits ? DOUBT_NONE : machine_unknown(emulator).doubt;
    return (struct flags){bits & CARRY,  bits & ZERO, bits & SIGN, bits & OVERFLOWED,
                          bits & PARITY, doubt,       doubt};
}

void emulator_start(struct emulator *emulator, const struct emulator_source *source,
                    const struct emulator_snapshot *snapshot)
{
    emulator->source = source;
    emulator->pc_vaddr = snapshot->pc_vaddr;
    emulator->next_doubt = DOUBT_FIRST_FREE;
    emulator->pending_flags = 0;
    emulator->search_count = 0;
    operation_cache_begin_burst(&emulator->cache);
    for (unsigned i = 0; i < GENERAL_COUNT; i++)
        machine_put(emulator, machine_register(i, 8),
                    (struct value){.bits = snapshot->registers[i]});
    emulator->flags = flags_of(emulator, snapshot->flags);
    emulator->burst.accesses.count = 0;
    emulator->burst.step_count = emulator->burst.instruction_count = 0;
    memset(emulator->guesses, 0, sizeof emulator->guesses);
    shadow_memory_start(&emulator->memory, source, snapshot);
}

/* Of the running operation. */
static void note_access(struct emulator *emulator, struct value address, unsigned size_bytes,
                        unsigned flags)
{
    struct burst *burst = &emulator->burst;
    struct cached_operation *running = emulator->running;
    if (!running->instruction)
        running->instruction = (uint16_t)++burst->instruction_count;
    VEC_PUSH(&burst->accesses, (struct burst_access){
                                   .pc_vaddr = running->vaddr,
                                   .vaddr = address.bits,
                                   .doubt = address.doubt,
                                   .step = (uint16_t)burst->step_count,
                                   .instruction = running->instruction - 1,
                                   .size_bytes = (uint8_t)MIN(size_bytes, X86_CACHE_LINE_BYTES),
                                   .flags = (uint8_t)(flags | emulator->pending_flags),
                               });
    emulator->pending_flags &= ~BURST_AFTER_FENCE;
}

static bool is_frame_slot(const struct emulator *emulator, const struct memory_operand *memory)
{
    uint64_t frame_bytes =
        emulator->registers[GENERAL_RBP].bits - emulator->registers[GENERAL_RSP].bits;
    return memory->index == GENERAL_NONE &&
           (memory->base == GENERAL_RSP ||
            (memory->base == GENERAL_RBP && frame_bytes < FRAME_LIMIT_BYTES));
}

static void note_operand(struct emulator *emulator, const struct operation *operation)
{
    const struct memory_operand *memory = &operation->memory;
    note_access(emulator, emulator->address, memory->size_bytes,
                (memory->is_read ? BURST_READS : 0) | (memory->is_written ? BURST_WRITES : 0) |
                    (memory->is_vague ? BURST_VAGUE : 0) |
                    (is_frame_slot(emulator, memory) ? BURST_FRAME_SLOT : 0));
}

static void push(struct emulator *emulator, struct value value)
{
    struct value *top = &emulator->registers[GENERAL_RSP];
    top->bits -= SLOT_BYTES;
    note_access(emulator, *top, SLOT_BYTES, BURST_WRITES | BURST_IMPLIED | BURST_FRAME_SLOT);
    machine_store(emulator, *top, SLOT_BYTES, value);
}

static struct value pop(struct emulator *emulator)
{
    struct value top = emulator->registers[GENERAL_RSP];
    emulator->registers[GENERAL_RSP].bits += SLOT_BYTES;
    note_access(emulator, top, SLOT_BYTES, BURST_READS | BURST_IMPLIED | BURST_FRAME_SLOT);
    return machine_load(emulator, top, SLOT_BYTES);
}

static bool jump(struct emulator *emulator, struct value target)
{
    emulator->pc_vaddr = target.bits;
    return doubt_is_known(target.doubt);
}

static void branch(struct emulator *emulator, const struct operation *operation)
{
    uint64_t target_vaddr = emulator->pc_vaddr + operation->constant;
    struct value is_taken = machine_condition(emulator, operation->condition);
    if (!doubt_is_known(is_taken.doubt)) {
        emulator->pending_flags |= BURST_GUESSED;
        is_taken.bits = branch_guess(emulator, emulator->pc_vaddr, target_vaddr);
    }
    if (is_taken.bits)
        emulator->pc_vaddr = target_vaddr;
}

/* The calling conventions keep the direction flag clear. */
static void fill_or_copy(struct emulator *emulator, const struct operation *operation)
{
    struct value count = emulator->registers[GENERAL_RCX];
    struct value to = emulator->registers[GENERAL_RDI];
    uint64_t size_bytes = count.bits * operation->constant;
    if (doubt_is_known(MAX(count.doubt, to.doubt)))
        shadow_memory_blot(&emulator->memory, (struct shadow_span){to.bits, size_bytes});
    bool copies = operation->kind == OPERATION_COPY;
    for (unsigned number = copies ? GENERAL_RSI : GENERAL_RDI; number <= GENERAL_RDI; number++) {
        struct value pointer = emulator->registers[number];
        machine_put(emulator, machine_register(number, 8),
                    (struct value){pointer.bits + size_bytes, MAX(pointer.doubt, count.doubt)});
    }
    machine_put(emulator, machine_register(GENERAL_RCX, 8), (struct value){0});
}

static bool run(struct emulator *emulator, const struct operation *operation)
{
    struct operand first = operation->operands[0];
    switch (operation->kind) {
    case OPERATION_NOTHING:
        return true;
    case OPERATION_JUMP:
        return jump(emulator, machine_get(emulator, operation, first));
    case OPERATION_BRANCH:
        branch(emulator, operation);
        return true;
    case OPERATION_CALL: {
        struct value target = machine_get(emulator, operation, first);
        push(emulator, (struct value){.bits = emulator->pc_vaddr});
        return jump(emulator, target);
    }
    case OPERATION_RETURN: {
        struct value target = pop(emulator);
        emulator->registers[GENERAL_RSP].bits += operation->constant;
        return jump(emulator, target);
    }
    case OPERATION_PUSH:
        push(emulator, machine_get(emulator, operation, first));
        return true;
    case OPERATION_POP:
        machine_put(emulator, first, pop(emulator));
        return true;
    case OPERATION_LEAVE:
        machine_put(emulator, machine_register(GENERAL_RSP, 8), emulator->registers[GENERAL_RBP]);
        machine_put(emulator, machine_register(GENERAL_RBP, 8), pop(emulator));
        return true;
    case OPERATION_FILL:
    case OPERATION_COPY:
        fill_or_copy(emulator, operation);
        return true;
    default:
        arithmetic_run(emulator, operation);
        return true;
    }
}

bool emulator_step(struct emulator *emulator)
{
    struct cached_operation *cached =
        operation_cache_at(&emulator->cache, emulator->source, emulator->pc_vaddr);
    if (!cached || cached->operation.kind == OPERATION_STOP || emulator->memory.is_full ||
        emulator->burst.step_count == EMULATOR_STEP_LIMIT)
        return false;
    const struct operation *operation = &cached->operation;
    const struct memory_operand *memory = &operation->memory;
    uint8_t fence = operation->waits_for_stores ? BURST_AFTER_FENCE : 0;
    emulator->running = cached;
    emulator->pc_vaddr += operation->length_bytes;
    emulator->pending_flags |= fence;
    if (memory->is_read || memory->is_written) {
        emulator->address = machine_address(emulator, memory);
        note_operand(emulator, operation);
    }
    bool goes_on = run(emulator, operation); /* A guess may move the cached operation. */
    emulator->pending_flags |= fence;
    emulator->burst.step_count++;
    return goes_on;
}

const struct burst *emulator_burst(const struct emulator *emulator)
{
    return &emulator->burst;
}

struct emulator_effort emulator_effort(const struct emulator *emulator)
{
    return (struct emulator_effort){emulator->cache.decode_count, emulator->memory.read_count,
                                    emulator->search_count};
}

struct value emulator_register(const struct emulator *emulator, enum general_register number)
{
    return emulator->registers[number];
}

uint64_t emulator_pc_vaddr(const struct emulator *emulator)
{
    return emulator->pc_vaddr;
}

bool emulator_has_guessed(const struct emulator *emulator)
{
    return emulator->pending_flags & BURST_GUESSED;
}
