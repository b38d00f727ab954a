/* perf_ring_linux.h: the memory through which the kernel hands over one event's records. */
#pragma once

#include "base/text.h"
#include "capture/event.h"

struct perf_ring {
    struct perf_event_mmap_page *control;
    uint8_t *data;
    uint64_t size_bytes; /* A power of two. */
    uint64_t head, tail, freed_tail;
    struct text unwrapped;
};

/* False, with errno set, if the memory is refused. */
bool perf_ring_map(struct perf_ring *ring, int descriptor, uint64_t size_bytes);
/* Accepts a zeroed ring. */
void perf_ring_unmap(struct perf_ring *ring);

/* Takes note of the records that were written since the last call. */
void perf_ring_refresh(struct perf_ring *ring);
/* The oldest record, with its header, or nothing. It stays until perf_ring_consume(). */
struct bytes perf_ring_peek(struct perf_ring *ring);
/* Another core wrote it. This fetches what is read first of a like record after the oldest. */
void perf_ring_prefetch_after(const struct perf_ring *ring, struct bytes record);
void perf_ring_consume(struct perf_ring *ring, struct bytes record);
