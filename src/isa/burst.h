/* burst.h: the memory accesses of a short run of one thread's instructions. The models take this,
 * and do not know how it was found. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/vec.h"

/* How well a value is known. Each value past DOUBT_LATE names something that is not known, such as
 * the result of one vector instruction. What is computed from several values has their highest. */
enum doubt {
    DOUBT_NONE,
    DOUBT_LATE, /* From memory that was read after the thread had run on. */
    DOUBT_THREAD_BASE,
    DOUBT_FIRST_FREE,
};

enum burst_flag {
    BURST_READS = 1 << 0,
    BURST_WRITES = 1 << 1,
    BURST_IMPLIED = 1 << 2,     /* The stack access of a push, pop, call or return. */
    BURST_FRAME_SLOT = 1 << 3,  /* At a fixed place in the stack frame. */
    BURST_VAGUE = 1 << 4,       /* Masked, or a gather: which bytes it touches is not known. */
    BURST_GUESSED = 1 << 5,     /* After a branch whose condition was not known. */
    BURST_AFTER_FENCE = 1 << 6, /* All earlier stores have reached the cache. */
};

struct burst_access {
    uint64_t pc_vaddr;
    /* If it is not known, only its distance from others with the same `doubt` means anything. */
    uint64_t vaddr;
    uint16_t doubt;
    uint16_t step;        /* How many instructions of the burst came before. */
    uint16_t instruction; /* Numbers the burst's different values of pc_vaddr, from 0. */
    uint8_t size_bytes;
    uint8_t flags;
};

struct burst {
    VEC(struct burst_access) accesses;
    uint32_t step_count, instruction_count;
};

static inline bool doubt_is_known(unsigned doubt)
{
    return doubt <= DOUBT_LATE;
}

static inline bool burst_access_is_known(const struct burst_access *access)
{
    return doubt_is_known(access->doubt) && !(access->flags & BURST_VAGUE);
}

/* Whether the distance between the two is known. */
static inline bool burst_accesses_compare(const struct burst_access *a,
                                          const struct burst_access *b)
{
    return !((a->flags | b->flags) & BURST_VAGUE) &&
           (a->doubt == b->doubt || (doubt_is_known(a->doubt) && doubt_is_known(b->doubt)));
}
