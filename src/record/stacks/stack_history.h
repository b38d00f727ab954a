/* stack_history.h: a thread's last few whole stacks: the latest, and deep ones that differ in their
 * outer frames. A zeroed history is empty. */
#pragma once

#include "record/stacks/frame_walk.h"

enum {
    HISTORY_STACK_COUNT = 4
};

struct past_stack {
    VEC(struct past_frame) frames; /* Outermost first. */
    enum walk_end end;
    bool is_deep;
    uint32_t space_change_count; /* Of the address space, when it was walked. */
};

struct stack_history {
    struct past_stack stacks[HISTORY_STACK_COUNT]; /* Latest first. */
};

/* Makes the past stack that a whole walk supersedes the latest, for the caller to overwrite.
 * A deep walk is one that went past its copy. */
struct past_stack *stack_history_renew(struct stack_history *history, const struct frame_walk *walk,
                                       bool is_deep);
void stack_history_release(struct stack_history *history);
