#include "profile/stack_order.h"

#include <stdlib.h>

#include "base/memory.h"

enum {
    AHEAD_COUNT = 16
};

/* What a stack's callees need of it, in one cache line. */
struct subtree {
    uint32_t
        end; /* The place after its last stack. Until that is known, the count of its callees. */
    uint32_t depth;
};

/* Gives each stack its distance from the end of its caller's subtree. */
static void measure_subtrees(const struct stack_row *stacks, uint32_t count,
                             struct subtree *subtrees, uint32_t *distances)
{
    for (uint32_t id = count; id > 0; id--) {
        __builtin_prefetch(&subtrees[stacks[id - MIN(id, (uint32_t)AHEAD_COUNT)].parent], true);
        distances[id] = subtrees[stacks[id].parent].end += subtrees[id].end + 1;
    }
}

/* Turns the distances into places, and gives the highest depth. */
static uint32_t place_subtrees(const struct stack_row *stacks, uint32_t count,
                               struct subtree *subtrees, uint32_t *places)
{
    uint32_t highest_depth = 0;
    places[0] = 0;
    subtrees[0].end++;
    for (size_t id = 1; id <= count; id++) {
        __builtin_prefetch(&subtrees[stacks[MIN(id + AHEAD_COUNT, count)].parent]);
        const struct subtree caller = subtrees[stacks[id].parent];
        places[id] = caller.end - places[id];
        subtrees[id] = (struct subtree){places[id] + subtrees[id].end + 1, caller.depth + 1};
        highest_depth = MAX(highest_depth, caller.depth + 1);
    }
    return highest_depth;
}

/* A stack's caller is the latest before it that is one less deep. */
static void link_callers(const struct stack_order *order, uint32_t count)
{
    CLEANUP(stack_trail_release) struct stack_trail trail = stack_trail_in(order);
    for (uint32_t place = 1; place <= count; place++) {
        struct placed_stack *row = &order->rows[place];
        row->parent = trail.places[row->depth - 1];
        trail.places[row->depth] = place;
    }
}

static void *make(const struct profile *profile)
{
    const struct stack_row *stacks = profile_rows(profile, TABLE_STACKS);
    uint32_t count = profile_count(profile, TABLE_STACKS);
    struct placed_stack *rows = memory_resize(NULL, (size_t)count + 1, sizeof *rows);
    uint32_t *places = memory_resize(NULL, (size_t)count + 1, sizeof *places);
    CLEANUP(memory_cleanup)
    struct subtree *subtrees = memory_alloc_touched((size_t)count + 1, sizeof *subtrees);
    measure_subtrees(stacks, count, subtrees, places);
    struct stack_order *order = MEMORY_NEW(struct stack_order);
    *order = (struct stack_order){rows, places, place_subtrees(stacks, count, subtrees, places)};
    for (size_t id = 0; id <= count; id++) {
        __builtin_prefetch(&rows[places[MIN(id + AHEAD_COUNT, count)]], true);
        rows[places[id]] =
            (struct placed_stack){(uint32_t)id, stacks[id].address, .depth = subtrees[id].depth};
    }
    link_callers(order, count);
    return order;
}

static void destroy(void *order)
{
    stack_order_destroy(order);
}

const struct stack_order *stack_order_of(const struct profile *profile,
                                         struct stack_order **own_out)
{
    if (profile_rows(profile, TABLE_STACKS) ==
        profile_rows(profile_as_recorded(profile), TABLE_STACKS))
        return profile_derived(profile, make, destroy);
    return *own_out = make(profile);
}

void stack_order_destroy(struct stack_order *order)
{
    if (!order)
        return;
    free(order->rows);
    free(order->places);
    free(order);
}

struct stack_trail stack_trail_in(const struct stack_order *order)
{
    return (struct stack_trail){
        order->rows, .places = memory_alloc((size_t)order->highest_depth + 1, sizeof(uint32_t))};
}

void stack_trail_release(struct stack_trail *trail)
{
    free(trail->places);
}
