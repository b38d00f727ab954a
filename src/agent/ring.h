/* ring.h: the writing end of the rings: who has which, and the pool of segments that they share.
 * Threads: a ring has one thread at a time. */
#pragma once

#include <stddef.h>

#include "wire/memory.h"

struct ring {
    uint8_t *cursor, *end;  /* What is left of the current segment. */
    uint64_t position_bias; /* Added to the cursor, gives its position. */
    struct wire_ring *shared;

    /* Under the lock: the chain of segments that have not gone back to the pool. */
    uint32_t oldest_segment, newest_segment;
    uint64_t oldest_position, end_position;
    struct ring *next_free;
};

struct ring_pool;

/* Borrows `memory`. NULL if there is no room. */
struct ring_pool *ring_pool_create(const struct wire_memory *memory);
void ring_pool_destroy(struct ring_pool *pool);

/* NULL if all are taken. A ring that is given back carries on where it was for its next thread. */
struct ring *ring_pool_take(struct ring_pool *pool);
void ring_pool_give_back(struct ring_pool *pool, struct ring *ring);

/* Makes room at the cursor. If the recorder is far behind this waits briefly, and may fail. */
bool ring_reserve(struct ring_pool *pool, struct ring *ring, size_t size_bytes);

/* Hands the recorder all that lies before `cursor`. */
static inline void ring_publish(struct ring *ring, uint8_t *cursor)
{
    ring->cursor = cursor;
    atomic_store_explicit(&ring->shared->written, (uintptr_t)cursor + ring->position_bias,
                          memory_order_release);
}
