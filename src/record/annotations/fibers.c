#include "record/annotations/fibers.h"

#include <stdlib.h>
#include <string.h>

#include "base/bisect.h"
#include "base/cleanup.h"
#include "base/memory.h"

void fibers_release(struct fibers *fibers)
{
    VEC_EACH(fiber, &fibers->by_address) {
        timeline_release(&(*fiber)->timeline);
        free(*fiber);
    }
    vec_release(&fibers->by_address);
}

/* The position of the first that reaches up to `vaddr`. */
static size_t first_reaching(const struct fibers *fibers, uint64_t vaddr)
{
    return BISECT(i, fibers->by_address.count,
                  fibers->by_address.items[i]->range.high_vaddr < vaddr);
}

static struct fiber *overlapping(const struct fibers *fibers, size_t position,
                                 struct stack_range range)
{
    struct fiber *fiber =
        position < fibers->by_address.count ? fibers->by_address.items[position] : NULL;
    return fiber && fiber->range.low_vaddr <= range.high_vaddr ? fiber : NULL;
}

struct fiber *fibers_find(const struct fibers *fibers, struct stack_range range)
{
    return overlapping(fibers, first_reaching(fibers, range.low_vaddr), range);
}

static struct fiber *insert(struct fibers *fibers, size_t position, struct stack_range range)
{
    struct fiber *fiber = MEMORY_NEW(struct fiber);
    fiber->range = range;
    VEC_PUSH(&fibers->by_address, NULL);
    struct fiber **place = &fibers->by_address.items[position];
    memmove(place + 1, place, (fibers->by_address.count - 1 - position) * sizeof *place);
    return *place = fiber;
}

void fibers_dissolve(struct fibers *fibers, struct fiber *fiber, struct timeline *heir)
{
    size_t position = first_reaching(fibers, fiber->range.high_vaddr);
    struct fiber **place = &fibers->by_address.items[position];
    memmove(place, place + 1, (--fibers->by_address.count - position) * sizeof *place);
    timeline_merge(heir, &fiber->timeline);
    free(fiber);
}

struct fiber *fibers_learn(struct fibers *fibers, struct stack_range range, bool is_whole)
{
    size_t position = first_reaching(fibers, range.low_vaddr);
    struct fiber *fiber = overlapping(fibers, position, range);
    if (!fiber)
        return insert(fibers, position, range);

    uint64_t high_vaddr = MAX(fiber->range.high_vaddr, range.high_vaddr);
    for (struct fiber *other; (other = overlapping(fibers, position + 1, range));) {
        high_vaddr = MAX(high_vaddr, other->range.high_vaddr);
        if (other->id)
            fiber->id = other->id;
        fibers_dissolve(fibers, other, &fiber->timeline);
    }
    fiber->range = (struct stack_range){MIN(fiber->range.low_vaddr, range.low_vaddr),
                                        is_whole ? range.high_vaddr : high_vaddr};
    return fiber;
}
