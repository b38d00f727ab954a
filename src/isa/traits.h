/* traits.h: what one instruction uses and how long it can take, as far as any x86 CPU agrees. */
#pragma once

#include "isa/instruction.h"

enum traits_cost {
    COST_FREE,   /* A nop, a copy between registers, a constant, or a comparison of registers. */
    COST_STEP,   /* Adds a constant to a register, as a loop does to its counter or pointer. */
    COST_QUICK,  /* Other integer work of about one cycle. */
    COST_SLOW,   /* Several cycles: multiplication, floating point, and all that is not listed. */
    COST_DIVIDE, /* Division and square roots, which queue for one unit. */
};

enum traits_vector {
    VECTOR_NONE,
    VECTOR_SCALAR,     /* Floating-point arithmetic on one value. */
    VECTOR_TRANSFER,   /* Loads or stores a whole vector, other than a constant or a spill. */
    VECTOR_ARITHMETIC, /* Computes on every element. */
};

struct traits {
    /* A bit for each general and vector register. Those that form an address are read. */
    uint64_t registers_read, registers_written;
    enum traits_cost cost; /* Apart from its memory access. */
    enum traits_vector vector;
    unsigned vector_bits; /* Of its widest vector register. */
    bool accesses_memory;
    bool repeats; /* A string instruction with `rep`, which an interrupt stops half done. */
};

struct traits traits_of(const struct instruction *instruction);
