/* stack_walker.h: turns a sample into the id of its stack, and records stacks that are new. */
#pragma once

#include "capture/perf/copy_fit.h"
#include "record/stacks/stack_table.h"
#include "record/stacks/stitch.h"

struct thread;

/* Set `stacks.batch` and `walk.modules`, and leave the rest zeroed. */
struct stack_walker {
    struct stack_table stacks;
    struct frame_walk walk;
    struct live_stack live;
    uint32_t pseudo_stack_ids[ADDRESS_UNSEEN_WAIT + 1]; /* By address kind. */
    uint64_t last_overflow_ns;                          /* When a stack last went past its copy. */
    uint64_t last_break_ns; /* When such a stack could last not be finished. */
    struct stack_use use;   /* Of the walks since the caller last zeroed it. */
};

struct walked_stack {
    uint32_t id;
    uint32_t sample_flags;
    enum walk_end end;
};

void stack_walker_release(struct stack_walker *walker);

/* Call before each drain, so that its samples see the threads' memory afresh. */
void stack_walker_forget_memory(struct stack_walker *walker);

/* The frames of user code stay in `walk` until the next call. */
struct walked_stack stack_walker_walk(struct stack_walker *walker, struct thread *thread,
                                      const struct capture_event *sample_event);

/* The stack whose only frame is an address of a kind that has no module. */
uint32_t stack_walker_pseudo_stack(struct stack_walker *walker, enum address_kind kind);
