/* fibers.h: the stacks of a process that are no thread's own, by address.
 *
 * Nothing announces a fiber. Each unwound stack shows that some range of addresses is one stack,
 * and ranges that overlap are the same stack, or one that has taken the other's memory. So a fiber
 * is a stack: those that use it one after another are one fiber. A zeroed set is empty. */
#pragma once

#include "record/annotations/timeline.h"

struct stack_range {
    uint64_t low_vaddr, high_vaddr; /* Inclusive. */
};

struct fiber {
    struct stack_range range;
    uint32_t id; /* 0 until it is recorded. */
    struct timeline timeline;
};

struct fibers {
    VEC(struct fiber *) by_address;
};

void fibers_release(struct fibers *fibers);

/* The lowest one that overlaps the range, or NULL. */
struct fiber *fibers_find(const struct fibers *fibers, struct stack_range range);
/* Learns that the range is one stack. If `is_whole`, that stack has nothing above it. */
struct fiber *fibers_learn(struct fibers *fibers, struct stack_range range, bool is_whole);
/* For memory that turns out to be a thread's. Frees the fiber, and hands its tasks to `heir`. */
void fibers_dissolve(struct fibers *fibers, struct fiber *fiber, struct timeline *heir);
