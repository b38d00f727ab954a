/* stack_order.h: the stacks in the order of a walk through their tree, each before its callees.
 * In that order, neighbours share most of their frames, and a pass over millions of stacks reads
 * memory from front to back. Threads: immutable, so any number may share an order. */
#pragma once

#include "profile/profile.h"

struct placed_stack {
    uint32_t stack, address;
    uint32_t parent; /* A place. */
    uint32_t depth;  /* 1 for a root. */
};

struct stack_order {
    struct placed_stack *rows; /* By place. Stack 0 is at place 0. */
    uint32_t *places;          /* By stack. */
    uint32_t highest_depth;
};

/* That of the stacks as recorded is made once. Another goes into *own_out, for the caller to
 * destroy. */
const struct stack_order *stack_order_of(const struct profile *profile,
                                         struct stack_order **own_out);
void stack_order_destroy(struct stack_order *order);

/* The way from a root to one stack. Threads: each needs its own. */
struct stack_trail {
    const struct placed_stack *rows;
    uint32_t *places; /* By depth. */
    uint32_t depth;   /* Set it to 0 to forget the way. */
};

struct stack_trail stack_trail_in(const struct stack_order *order);
void stack_trail_release(struct stack_trail *trail);

/* Gives the depth up to which the way stays as it was. */
static inline uint32_t stack_trail_move(struct stack_trail *trail, uint32_t place)
{
    uint32_t depth = trail->rows[place].depth, old_depth = trail->depth;
    trail->depth = depth;
    for (; depth > old_depth || trail->places[depth] != place; place = trail->rows[place].parent)
        trail->places[depth--] = place;
    return depth;
}
