/* stitch.h: finishes a stack that goes on past its sample's copy. */
#pragma once

#include "base/text.h"
#include "record/stacks/stack_history.h"

/* The last read of a running thread's stack. Zeroed, or with `tid` set to 0, it holds nothing. */
struct live_stack {
    uint32_t tid;
    uint64_t start_vaddr, asked_bytes;
    struct text bytes;
};

/* Continues a walk that needs memory: through the thread's stack as it is now, or failing that with
 * one of its past stacks. Either must agree with the walk's outermost frames. The order matters,
 * because in a deep recursion an old stack agrees whoever the caller is.
 * If the stack does not become whole, the walk keeps its frames and WALK_BROKEN is returned. */
enum walk_end stitch_stack(struct frame_walk *walk, uint32_t tid, struct live_stack *live,
                           const struct stack_history *history);
