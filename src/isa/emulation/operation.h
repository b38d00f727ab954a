/* operation.h: a 64-bit instruction, reduced to what the emulator needs. It does not depend on
 * where the instruction lies. */
#pragma once

#include <stdbool.h>

#include "base/bytes.h"

enum {
    OPERATION_LIMIT_BYTES = 15,
    OPERATION_OPERAND_LIMIT = 3,
};

/* In the processor's own order. */
enum general_register {
    GENERAL_RAX,
    GENERAL_RCX,
    GENERAL_RDX,
    GENERAL_RBX,
    GENERAL_RSP,
    GENERAL_RBP,
    GENERAL_RSI,
    GENERAL_RDI,
    GENERAL_COUNT = 16,
    GENERAL_RIP = GENERAL_COUNT,
    GENERAL_NONE,
};

enum operation_kind {
    OPERATION_OTHER, /* Whatever it writes becomes unknown. */
    OPERATION_STOP,  /* Leaves the program, as a system call does. */
    OPERATION_NOTHING,

    OPERATION_JUMP,
    OPERATION_BRANCH,
    OPERATION_CALL,
    OPERATION_RETURN,
    OPERATION_PUSH,
    OPERATION_POP,
    OPERATION_LEAVE,
    OPERATION_FILL, /* rep stos; the constant is the size of an element. */
    OPERATION_COPY, /* rep movs; likewise. */

    OPERATION_MOVE,
    OPERATION_MOVE_SIGNED,
    OPERATION_MOVE_IF,
    OPERATION_SET_IF,
    OPERATION_ADDRESS,
    OPERATION_SPREAD_SIGN, /* cdq */
    OPERATION_TEST_BIT,
    OPERATION_MULTIPLY_WIDE, /* Of rax, into rdx and rax. */
    OPERATION_MULTIPLY_PAIR, /* mulx */
    OPERATION_DIVIDE,

    /* arithmetic.c takes each of the groups below as a range. */
    OPERATION_EXCHANGE,
    OPERATION_EXCHANGE_ADD,
    OPERATION_EXCHANGE_IF_EQUAL,

    OPERATION_SHIFT_LEFT,
    OPERATION_SHIFT_RIGHT,
    OPERATION_SHIFT_SIGNED,
    OPERATION_ROTATE_LEFT,
    OPERATION_ROTATE_RIGHT,

    OPERATION_ADD,
    OPERATION_ADD_CARRY,
    OPERATION_SUBTRACT,
    OPERATION_SUBTRACT_CARRY,
    OPERATION_AND,
    OPERATION_AND_NOT,
    OPERATION_OR,
    OPERATION_XOR,
    OPERATION_KEEP_LOW_BITS, /* bzhi */
    OPERATION_MULTIPLY,      /* Keeps the low half. */

    OPERATION_INCREMENT,
    OPERATION_DECREMENT,
    OPERATION_NEGATE,
    OPERATION_NOT,
    OPERATION_SWAP_BYTES,
    OPERATION_COUNT_ONES,
    OPERATION_COUNT_LEADING,
    OPERATION_COUNT_TRAILING,
    OPERATION_FIND_LOWEST,
    OPERATION_FIND_HIGHEST,
    OPERATION_CLEAR_LOWEST,
};

enum operand_kind {
    OPERAND_NONE,
    OPERAND_REGISTER,
    OPERAND_HIGH_BYTE, /* ah to dh */
    OPERAND_MEMORY,
    OPERAND_CONSTANT,
    OPERAND_RELATIVE, /* The constant is a distance from the next instruction. */
};

struct operand {
    uint8_t kind; /* enum operand_kind */
    uint8_t number;
    uint8_t size_bytes;
};

struct memory_operand {
    int64_t displacement;
    uint8_t base, index; /* enum general_register */
    uint8_t scale;
    uint16_t size_bytes;
    bool is_read, is_written;
    bool is_thread_local, has_32_bit_address;
    bool is_vague; /* A mask or a vector of indexes says which bytes it touches. */
};

struct operation {
    uint8_t bytes[OPERATION_LIMIT_BYTES];
    uint8_t length_bytes;
    uint8_t kind;      /* enum operation_kind */
    uint8_t condition; /* As encoded in jcc. */
    uint8_t operand_count;
    struct operand operands[OPERATION_OPERAND_LIMIT];
    bool is_signed;
    bool only_compares; /* cmp and test */
    bool writes_flags;
    bool waits_for_stores; /* Earlier stores have reached the cache when it ends. */
    uint16_t written_registers;
    uint64_t constant;
    struct memory_operand memory;
};

/* False if `code` starts with no instruction. */
bool operation_decode(struct bytes code, struct operation *out);
