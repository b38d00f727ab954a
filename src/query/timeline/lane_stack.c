#include "query/timeline/lane_stack.h"

#include "base/key_sort.h"

bool lane_stack_add(struct lane_stack *stack, const struct lane_span *span)
{
    if (stack->count > 0 && span->end_ns > stack->last_end_ns) {
        lane_stack_release(stack);
        return false;
    }
    stack->last_end_ns = span->end_ns;
    size_t depth = 0;
    while (depth < stack->lanes.count && !lane_has_room(&stack->lanes.items[depth], span))
        depth++;
    if (depth == LANE_LIMIT) {
        stack->hidden_count++;
        return true;
    }
    if (depth == stack->lanes.count)
        VEC_PUSH(&stack->lanes, (struct lane){0});
    lane_prepend(&stack->lanes.items[depth], span);
    stack->count++;
    return true;
}

void lane_stack_hold(struct lane_stack *stack, const struct lane_span *span)
{
    VEC_PUSH(&stack->held, *span);
}

/* Puts the complement of its end where a sort looks for the key, and back. */
static void flip(struct lane_span *span)
{
    *span = (struct lane_span){~span->end_ns, ~span->start_ns, span->id, span->label};
}

void lane_stack_settle(struct lane_stack *stack)
{
    /* The latest end first, and among equal ends the earliest start. */
    VEC_SORT_BY_KEY(&stack->held);
    VEC_EACH(span, &stack->held)
        flip(span);
    VEC_SORT_BY_KEY(&stack->held);
    VEC_EACH(span, &stack->held) {
        flip(span);
        lane_stack_add(stack, span);
    }
    vec_release(&stack->held);
}

void lane_stack_release(struct lane_stack *stack)
{
    VEC_EACH(lane, &stack->lanes)
        lane_release(lane);
    vec_release(&stack->lanes);
    vec_release(&stack->held);
    *stack = (struct lane_stack){0};
}
