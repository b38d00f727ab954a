/* exit_path.h: finds the frame of x86-64 code that has no unwind rules, by following the code from
 * an instruction to where it returns, and noting what it does to the stack on the way. */
#pragma once

#include <stdbool.h>

#include "base/bytes.h"

/* In the order rbp, rbx, r12, r13, r14, r15. */
enum {
    EXIT_PATH_SAVED_COUNT = 6
};

/* The value of rsp or rbp, or else the word that is stored `slot_bytes` above it. Code that aligns
 * its stack may keep the old stack pointer there. */
struct exit_path_base {
    bool is_rbp, is_stored;
    int64_t slot_bytes;
};

struct exit_path {
    enum {
        EXIT_PATH_NONE,
        EXIT_PATH_RETURNS,
        /* It only leaves by a computed jump. The frame is right if that is a tail call. */
        EXIT_PATH_JUMPS,
        EXIT_PATH_JOINS, /* It has the same frame as the known code at `known_vaddr`. */
    } kind;
    uint64_t known_vaddr;
    struct exit_path_base base;
    int64_t frame_bytes; /* The caller's stack pointer is this far above the base. */
    int64_t
        saved_bytes[EXIT_PATH_SAVED_COUNT]; /* How far below that each is kept; 0 if it is not. */
    uint32_t step_count;                    /* The instructions that were looked at. */
};

struct exit_path_code {
    /* The code from `vaddr` on, valid until the next call. Empty if there is none. */
    struct bytes (*read)(void *context, uint64_t vaddr);
    bool (*is_known)(void *context, uint64_t vaddr);
    void *context;
};

/* `follows_call` says that `vaddr` is a return address. */
struct exit_path exit_path_find(const struct exit_path_code *code, uint64_t vaddr,
                                bool follows_call);
