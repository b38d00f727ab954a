/* stride.h: how an instruction's address moves from one turn of its loop to the next. */
#pragma once

#include "query/code/loop_times.h"
#include "query/hazards/evidence.h"

enum stride_pattern {
    STRIDE_UNKNOWN,
    STRIDE_FIXED,
    /* The rest move. */
    STRIDE_SEQUENTIAL, /* It leaves no gap, with its copies in an unrolled loop. */
    STRIDE_STRIDED,
    STRIDE_IRREGULAR,
};

struct stride {
    enum stride_pattern pattern;
    int64_t bytes;  /* The commonest. */
    double percent; /* Of the moves that had it. */
};

/* `instruction` may be NULL. Knows nothing of unrolling. */
struct stride stride_of(const struct met_instruction *instruction);
/* "+32", "fixed", "irregular", or "" if it is unknown. */
const char *stride_text(struct stride stride, struct arena *arena);
const char *stride_pattern_name(enum stride_pattern pattern);

struct loop_access {
    uint32_t index; /* In the loop's listing. */
    const struct met_instruction *instruction;
    struct stride stride;
};

struct loop_accesses {
    struct loop_access *items;
    size_t count, capacity;
};

/* Replaces the list, which is a VEC, with the loop's own accesses in order of address. Variables in
 * the stack frame are left out. */
void stride_list_loop(const struct evidence *evidence, const struct timed_loop *loop,
                      struct loop_accesses *out);
/* The loop's different strides, as in "load +4, store +4096". Empty if none is known. */
struct cell stride_summary_cell(const struct evidence *evidence, const struct timed_loop *loop,
                                struct arena *arena);
