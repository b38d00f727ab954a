/* instruction.h: splits x86 code into instructions, and says where each one leads. */
#pragma once

#include <stdbool.h>

#include "base/bytes.h"
#include "base/vec.h"

enum instruction_kind {
    INSTRUCTION_PLAIN,
    INSTRUCTION_PADDING, /* A nop of any length. */
    INSTRUCTION_CALL,
    INSTRUCTION_BRANCH, /* A conditional jump. */
    INSTRUCTION_JUMP,
    INSTRUCTION_RETURN,
    INSTRUCTION_TRAP,
    INSTRUCTION_INVALID, /* One byte that starts no instruction. */
};

struct instruction {
    const uint8_t *bytes; /* Borrowed from the code. */
    uint64_t vaddr;
    /* Of a call or jump: where it goes or, if it is indirect, the fixed slot that holds that
     * address. 0 where neither is known. */
    uint64_t target_vaddr;
    uint8_t length_bytes;
    uint8_t kind; /* enum instruction_kind */
    bool is_indirect;
    bool is_32_bit;
};

struct instruction_list {
    struct instruction *items;
    size_t count, capacity;
};

/* Appends every instruction of `code`, which starts at `vaddr`. The list is a VEC. */
void instruction_decode_all(struct bytes code, uint64_t vaddr, bool is_32_bit,
                            struct instruction_list *out);

static inline bool instruction_transfers_control(const struct instruction *instruction)
{
    return instruction->kind == INSTRUCTION_CALL || instruction->kind == INSTRUCTION_BRANCH ||
           instruction->kind == INSTRUCTION_JUMP;
}
