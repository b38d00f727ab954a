/* rule.h: how to get from one x86-64 frame to its caller's, as a pure function of registers and
 * stack bytes. */
#pragma once

#include <stdbool.h>
#include <string.h>

#include "base/arena.h"
#include "base/bytes.h"

/* As DWARF numbers them. */
enum unwind_register {
    REGISTER_RAX,
    REGISTER_RDX,
    REGISTER_RCX,
    REGISTER_RBX,
    REGISTER_RSI,
    REGISTER_RDI,
    REGISTER_RBP,
    REGISTER_RSP,
    REGISTER_R8,
    REGISTER_R9,
    REGISTER_R10,
    REGISTER_R11,
    REGISTER_R12,
    REGISTER_R13,
    REGISTER_R14,
    REGISTER_R15,
    REGISTER_RIP,
    REGISTER_COUNT
};

enum {
    UNWIND_WORD_BYTES = 8,
    UNWIND_SAVED_COUNT = 6
};

/* The registers that a callee must preserve, in the order of unwind_rule.saved_words. */
extern const uint8_t unwind_saved_registers[UNWIND_SAVED_COUNT];

/* Where one of the caller's values is. The canonical frame address (CFA) is the caller's stack
 * pointer. */
struct unwind_place {
    enum {
        PLACE_SAME,
        PLACE_UNDEFINED,
        PLACE_AT_OFFSET, /* In memory at CFA + offset. */
        PLACE_IS_OFFSET, /* It is CFA + offset. */
        PLACE_REGISTER,  /* It is a register's value + offset. */
        PLACE_AT_EXPRESSION,
        PLACE_IS_EXPRESSION,
    } kind;
    uint32_t register_number;
    int64_t offset;
    struct bytes expression;
};

struct unwind_row {
    struct unwind_place cfa;
    struct unwind_place registers[REGISTER_COUNT];
};

enum rule_kind {
    RULE_MISSING,
    RULE_THREAD_ENTRY,
    RULE_FIBER_ENTRY,
    RULE_SIMPLE,  /* The CFA is a register plus an offset, with the return address below it. */
    RULE_GENERAL, /* Needs the whole row. */
};

/* Small, because one is cached for every address. */
struct unwind_rule {
    uint8_t kind : 7;
    bool is_signal_frame : 1; /* The caller was interrupted, so its address is exact. */
    uint8_t cfa_register;
    uint8_t saved_words[UNWIND_SAVED_COUNT]; /* How far below the CFA; 0 for unchanged. */
    union {
        int64_t cfa_offset;
        const struct unwind_row *row;
    };
};

/* For code without a rule: before a prologue, after its first push, and after its end. */
extern const struct unwind_rule unwind_rule_no_frame, unwind_rule_pushed_rbp,
    unwind_rule_frame_pointer;

/* A copy of part of a stack. */
struct unwind_memory {
    uint64_t start_vaddr;
    struct bytes bytes;
};

static inline bool unwind_memory_read(const struct unwind_memory *memory, uint64_t vaddr,
                                      uint64_t *out)
{
    uint64_t offset = vaddr - memory->start_vaddr;
    if (offset >= memory->bytes.size_bytes || memory->bytes.size_bytes - offset < sizeof *out)
        return false;
    memcpy(out, memory->bytes.data + offset, sizeof *out);
    return true;
}

struct unwind_registers {
    uint64_t values[REGISTER_COUNT];
    uint64_t rip_slot_vaddr; /* Where the last step found the return address; 0 if not in memory. */
};

enum unwind_step {
    STEP_DONE,
    STEP_NEEDS_MEMORY,
    STEP_FAILED,
};

/* Turns a frame's registers into its caller's. They stay as they are unless the step is done. */
enum unwind_step unwind_step(const struct unwind_rule *rule, const struct unwind_memory *memory,
                             struct unwind_registers *registers);

/* The short form of a row. If there is none, the kind is RULE_GENERAL and the rule borrows `row`.
 */
struct unwind_rule unwind_rule_from_row(const struct unwind_row *row, bool is_signal_frame);
/* The same, but it copies the row to `rows` if the rule needs it. */
struct unwind_rule unwind_rule_keeping_row(const struct unwind_row *row, bool is_signal_frame,
                                           struct arena *rows);
