/* machine.h: the emulator's state and its operands, for the files of this folder. */
#pragma once

#include "isa/emulation/operation_cache.h"
#include "isa/emulation/shadow_memory.h"

enum {
    GUESS_MEMO_COUNT = 64,
};

struct flags {
    bool carry, zero, sign, overflow, parity;
    uint16_t carry_doubt, doubt;
};

enum guess {
    GUESS_EITHER,
    GUESS_TAKEN,
    GUESS_NOT_TAKEN,
};

struct emulator {
    const struct emulator_source *source;
    struct value registers[GENERAL_COUNT];
    uint16_t low_byte_doubts[GENERAL_COUNT]; /* setcc often writes into an unknown register. */
    struct flags flags;
    uint64_t pc_vaddr; /* While an operation runs, that of the next. */
    struct cached_operation *running;
    struct value address; /* Of the running operation's memory operand. */
    uint16_t next_doubt;
    uint8_t pending_flags; /* For the next access: enum burst_flag. */
    uint32_t search_count;
    uint64_t random_count;
    struct burst burst;
    struct {
        uint64_t vaddr;
        enum guess guess;
    } guesses[GUESS_MEMO_COUNT];
    struct shadow_memory memory;
    struct operation_cache cache;
};

static inline uint64_t machine_mask(unsigned size_bytes)
{
    return size_bytes >= 8 ? UINT64_MAX : (UINT64_C(1) << (8 * size_bytes)) - 1;
}

static inline int64_t machine_signed(uint64_t bits, unsigned size_bytes)
{
    unsigned unused = 64 - 8 * size_bytes;
    return (int64_t)(bits << unused) >> unused;
}

static inline struct operand machine_register(enum general_register number, unsigned size_bytes)
{
    return (struct operand){OPERAND_REGISTER, (uint8_t)number, (uint8_t)size_bytes};
}

uint64_t machine_random(struct emulator *emulator);
/* A new value that is not known. */
struct value machine_unknown(struct emulator *emulator);

struct value machine_address(const struct emulator *emulator, const struct memory_operand *memory);
struct value machine_load(struct emulator *emulator, struct value address, unsigned size_bytes);
void machine_store(struct emulator *emulator, struct value address, unsigned size_bytes,
                   struct value value);
/* A constant is extended to 64 bits, and all else is cut to its size. */
struct value machine_get(struct emulator *emulator, const struct operation *operation,
                         struct operand operand);
void machine_put(struct emulator *emulator, struct operand operand, struct value value);
/* 1 or 0. */
struct value machine_condition(const struct emulator *emulator, unsigned condition);
/* Makes all that the operation writes unknown. */
void machine_forget(struct emulator *emulator, const struct operation *operation);

/* Runs an operation that neither jumps nor uses the stack. */
void arithmetic_run(struct emulator *emulator, const struct operation *operation);

/* Whether to take a branch whose condition is not known. */
bool branch_guess(struct emulator *emulator, uint64_t next_vaddr, uint64_t target_vaddr);
