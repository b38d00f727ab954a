/* lane_stack.h: the lanes of one track. Each span takes the first lane with room, so one that lies
 * within another goes below it. A zeroed stack is empty.
 *
 * A result holds spans in the order in which they ended. Read backwards, parents come before their
 * children, so nearly all stacks are laid out as they are read, with nothing held back. */
#pragma once

#include "query/timeline/lane.h"

enum {
    LANE_LIMIT = 128
};

struct lane_stack {
    VEC(struct lane) lanes;
    uint64_t count;        /* Of the spans in the lanes. */
    uint64_t hidden_count; /* Of those for which no lane had room. */
    uint64_t last_end_ns;
    VEC(struct lane_span) held;
};

/* False, and the stack is emptied, if the span ends later than the one added before. */
bool lane_stack_add(struct lane_stack *stack, const struct lane_span *span);
/* For spans in any order: hold them all, and then settle them. */
void lane_stack_hold(struct lane_stack *stack, const struct lane_span *span);
void lane_stack_settle(struct lane_stack *stack);
void lane_stack_release(struct lane_stack *stack);
