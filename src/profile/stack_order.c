#include "profile/stack_order.h"

#include <stdlib.h>

#include "base/memory.h"

enum {
    AHEAD_COUNT = 16
};

/* Gives each stack the count of all below it, and its distance from the end of its caller's
 * subtree. */
static void measure_subtrees(const struct stack_row *stacks, uint32_t count, uint32_t *sizes,
                             uint32_t *distances)
{
    memset(sizes, 0, ((size_t)count + 1) * sizeof *sizes);
    for (uint32_t id = count; id > 0; id--) {
        __builtin_prefetch(&sizes[stacks[id - MIN(id, (uint32_t)AHEAD_COUNT)].parent], true);
        distances[id] = sizes[stacks[id].parent] += sizes[id] + 1;
    }
}

/* `ends` is room for the place after each subtree. */
static void find_places(const struct stack_row *stacks, uint32_t count, uint32_t *ends,
                        uint32_t *places)
{
    measure_subtrees(stacks, count, ends, places);
    places[0] = 0;
    ends[0]++;
    for (size_t id = 1; id <= count; id++) {
        __builtin_prefetch(&ends[stacks[MIN(id + AHEAD_COUNT, count)].parent]);
        places[id] = ends[stacks[id].parent] - places[id];
        ends[id] += places[id] + 1;
    }
}

static void *make(const struct profile *profile)
{
    const struct stack_row *stacks = profile_rows(profile, TABLE_STACKS);
    uint32_t count = profile_count(profile, TABLE_STACKS), highest_depth = 0;
    void *room = memory_resize(NULL, (size_t)count + 1, sizeof(struct placed_stack));
    uint32_t *places = memory_resize(NULL, (size_t)count + 1, sizeof *places);
    find_places(stacks, count, room, places);

    struct placed_stack *rows = room;
    for (size_t id = 0; id <= count; id++) {
        size_t soon = MIN(id + AHEAD_COUNT, count);
        __builtin_prefetch(&places[stacks[soon].parent]);
        __builtin_prefetch(&rows[places[soon]], true);
        rows[places[id]] = (struct placed_stack){(uint32_t)id, stacks[id].address,
                                                 .parent = places[stacks[id].parent]};
    }
    for (struct placed_stack *row = rows + 1; row <= rows + count; row++) {
        row->depth = rows[row->parent].depth + 1;
        highest_depth = MAX(highest_depth, row->depth);
    }
    struct stack_order *order = MEMORY_NEW(struct stack_order);
    *order = (struct stack_order){rows, places, highest_depth};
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
