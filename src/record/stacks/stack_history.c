#include "record/stacks/stack_history.h"

#include <string.h>

enum {
    /* Stacks that differ in depth by less than this differ only in what runs at their bottom. */
    INNER_FRAME_COUNT = 32
};

/* A caller with a frame of another size shifts all that lies below it. */
static bool has_same_layout(const struct past_stack *past, const struct frame_walk *walk)
{
    size_t depth = MIN(past->frames.count, walk->frames.count) / 2;
    return frame_walk_is_same_frame(&past->frames.items[depth].frame,
                                    &walk->frames.items[walk->frames.count - 1 - depth]);
}

/* The position of the deep stack with the walk's layout, or with NULL of a stack that is not kept
 * as deep. Failing that, of the oldest. */
static size_t find_like(const struct stack_history *history, const struct frame_walk *walk)
{
    size_t position = 0;
    for (; position < HISTORY_STACK_COUNT - 1; position++) {
        const struct past_stack *past = &history->stacks[position];
        if (past->is_deep ? walk && has_same_layout(past, walk) : !walk)
            break;
    }
    return position;
}

struct past_stack *stack_history_renew(struct stack_history *history, const struct frame_walk *walk,
                                       bool is_deep)
{
    size_t chosen = find_like(history, is_deep ? walk : NULL);
    /* A stack on its way down must not push out one that can finish more samples. */
    const struct past_stack *like = &history->stacks[chosen];
    if (is_deep && like->frames.count > walk->frames.count + INNER_FRAME_COUNT &&
        has_same_layout(like, walk)) {
        is_deep = false;
        chosen = find_like(history, NULL);
    }
    struct past_stack renewed = history->stacks[chosen];
    renewed.is_deep = is_deep;
    memmove(history->stacks + 1, history->stacks, chosen * sizeof renewed);
    history->stacks[0] = renewed;
    return history->stacks;
}

void stack_history_release(struct stack_history *history)
{
    for (size_t i = 0; i < HISTORY_STACK_COUNT; i++)
        vec_release(&history->stacks[i].frames);
}
