#include "agent/ring.h"

#include "agent/os.h"
#include "base/cleanup.h"
#include "base/units.h"
#include "wire/record.h"

/* In a process this far ahead, busy threads wait. Samples queue behind the records of their time,
 * so more would overflow the collector. */
#define BACKLOG_LIMIT_SEGMENTS (16 * MIB / WIRE_SEGMENT_BYTES)
/* A recorder that is silent for this long is stopped or dead. */
#define SILENCE_LIMIT_NS (500 * NS_PER_MS)
#define WAIT_LIMIT_NS (2 * NS_PER_S)
/* A longer sleep means that the machine stood still or is overrun, and the recorder with it. */
#define LONGEST_STEP_NS NS_PER_MS
#define NO_SEGMENT UINT32_MAX
#define NEVER_STALLED UINT64_MAX

/* Keeps the cursors of two threads out of one cache line. */
struct padded_ring {
    _Alignas(128) struct ring ring;
};

struct ring_pool {
    const struct wire_memory *memory;
    /* The heartbeat at which a wait last failed. Until it changes, no thread waits again. */
    _Atomic uint64_t stalled_heartbeat;
    struct ring *free_ring;
    uint32_t ring_count;
    uint32_t touched_segment_count, free_segment_count;
    uint32_t free_segments[WIRE_SEGMENT_LIMIT];
    struct padded_ring rings[WIRE_RING_COUNT];
};

struct ring_pool *ring_pool_create(const struct wire_memory *memory)
{
    struct ring_pool *pool = os_pages_create(sizeof *pool);
    if (pool) {
        pool->memory = memory;
        pool->stalled_heartbeat = NEVER_STALLED;
    }
    return pool;
}

void ring_pool_destroy(struct ring_pool *pool)
{
    if (pool)
        os_pages_destroy(pool, sizeof *pool);
}

struct ring *ring_pool_take(struct ring_pool *pool)
{
    os_lock();
    struct ring *ring = pool->free_ring;
    if (ring) {
        pool->free_ring = ring->next_free;
    } else if (pool->ring_count < WIRE_RING_COUNT) {
        ring = &pool->rings[pool->ring_count].ring;
        ring->shared = &pool->memory->header->rings[pool->ring_count];
        pool->memory->header->ring_count = ++pool->ring_count;
    }
    os_unlock();
    return ring;
}

void ring_pool_give_back(struct ring_pool *pool, struct ring *ring)
{
    os_lock();
    ring->next_free = pool->free_ring;
    pool->free_ring = ring;
    os_unlock();
}

static void reclaim_read_segments(struct ring_pool *pool, struct ring *ring)
{
    uint64_t read = ring->shared->read;
    while (ring->oldest_segment != ring->newest_segment &&
           read > ring->oldest_position + WIRE_SEGMENT_BYTES &&
           ring->oldest_segment < pool->touched_segment_count &&
           pool->free_segment_count < WIRE_SEGMENT_LIMIT) {
        pool->free_segments[pool->free_segment_count++] = ring->oldest_segment;
        ring->oldest_segment = pool->memory->header->next_segments[ring->oldest_segment];
        ring->oldest_position += WIRE_SEGMENT_BYTES;
    }
}

static uint32_t take_segment(struct ring_pool *pool, struct ring *ring)
{
    reclaim_read_segments(pool, ring);
    /* Fresh pages cost far more than a look at what idle threads no longer need. */
    for (uint32_t i = 0; i < pool->ring_count && !pool->free_segment_count; i++)
        reclaim_read_segments(pool, &pool->rings[i].ring);
    if (pool->free_segment_count)
        return pool->free_segments[--pool->free_segment_count];
    bool is_busy = ring->oldest_segment != ring->newest_segment;
    if (pool->touched_segment_count < pool->memory->segment_count &&
        (!is_busy || pool->touched_segment_count < BACKLOG_LIMIT_SEGMENTS + 2 * pool->ring_count))
        return pool->touched_segment_count++;
    return NO_SEGMENT;
}

static void enter_segment(struct ring_pool *pool, struct ring *ring, uint32_t segment)
{
    if (ring->end_position == 0) {
        ring->shared->first_segment = ring->oldest_segment = segment;
    } else {
        if (ring->cursor < ring->end)
            *ring->cursor = WIRE_SHORT_SKIP;
        pool->memory->header->next_segments[ring->newest_segment] = segment;
    }
    ring->newest_segment = segment;
    ring->cursor = wire_segment(pool->memory, segment);
    ring->end = ring->cursor + WIRE_SEGMENT_BYTES;
    ring->position_bias = ring->end_position - (uintptr_t)ring->cursor;
    ring->end_position += WIRE_SEGMENT_BYTES;
}

static bool try_next_segment(struct ring_pool *pool, struct ring *ring)
{
    os_lock();
    uint32_t segment = take_segment(pool, ring);
    if (segment != NO_SEGMENT)
        enter_segment(pool, ring, segment);
    os_unlock();
    return segment != NO_SEGMENT;
}

static bool wait_for_segment(struct ring_pool *pool, struct ring *ring)
{
    const struct wire_header *header = pool->memory->header;
    uint32_t heartbeat = header->heartbeat;
    uint64_t looked_ns = os_now_ns(), waited_ns = 0, silent_ns = 0;
    while (!header->closed && silent_ns < SILENCE_LIMIT_NS && waited_ns < WAIT_LIMIT_NS) {
        os_sleep_briefly();
        if (try_next_segment(pool, ring))
            return true;
        uint64_t now_ns = os_now_ns(), step_ns = MIN(now_ns - looked_ns, LONGEST_STEP_NS);
        uint32_t latest = header->heartbeat;
        waited_ns += step_ns;
        silent_ns = latest == heartbeat ? silent_ns + step_ns : 0;
        heartbeat = latest;
        looked_ns = now_ns;
    }
    pool->stalled_heartbeat = heartbeat;
    return false;
}

bool ring_reserve(struct ring_pool *pool, struct ring *ring, size_t size_bytes)
{
    if (size_bytes <= (size_t)(ring->end - ring->cursor))
        return true;
    return try_next_segment(pool, ring) ||
           (pool->stalled_heartbeat != pool->memory->header->heartbeat &&
            wait_for_segment(pool, ring));
}
