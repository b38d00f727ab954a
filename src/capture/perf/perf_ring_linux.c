#include "capture/perf/perf_ring_linux.h"

#include <linux/perf_event.h>
#include <string.h>
#include <sys/mman.h>

#include "base/x86.h"

enum {
    AHEAD_BYTES = 512,
    SAMPLE_START_BYTES = 1024, /* Its registers, and its innermost frames. */
    FREED_PARTS = 64,
};

bool perf_ring_map(struct perf_ring *ring, int descriptor, uint64_t size_bytes)
{
    void *memory =
        mmap(NULL, X86_PAGE_BYTES + size_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    if (memory == MAP_FAILED)
        return false;
    *ring = (struct perf_ring){
        .control = memory, .data = (uint8_t *)memory + X86_PAGE_BYTES, .size_bytes = size_bytes};
    return true;
}

void perf_ring_unmap(struct perf_ring *ring)
{
    if (ring->control)
        munmap(ring->control, X86_PAGE_BYTES + ring->size_bytes);
    text_release(&ring->unwrapped);
    *ring = (struct perf_ring){0};
}

void perf_ring_refresh(struct perf_ring *ring)
{
    ring->head = __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);
}

struct bytes perf_ring_peek(struct perf_ring *ring)
{
    struct perf_event_header header;
    if (ring->head - ring->tail < sizeof header)
        return (struct bytes){0};
    /* Records are multiples of the header's size, so a header never wraps. */
    uint64_t offset = ring->tail & (ring->size_bytes - 1), until_end = ring->size_bytes - offset;
    /* Another core wrote the small records that follow. */
    __builtin_prefetch(ring->data + ((offset + AHEAD_BYTES) & (ring->size_bytes - 1)));
    memcpy(&header, ring->data + offset, sizeof header);
    if (header.size <= until_end)
        return (struct bytes){ring->data + offset, header.size};

    text_set_length(&ring->unwrapped, 0);
    text_append(&ring->unwrapped, ring->data + offset, until_end);
    text_append(&ring->unwrapped, ring->data, header.size - until_end);
    return (struct bytes){(const uint8_t *)ring->unwrapped.data, header.size};
}

void perf_ring_prefetch_after(const struct perf_ring *ring, struct bytes record)
{
    uint64_t start = ring->tail + record.size_bytes, mask = ring->size_bytes - 1;
    if (ring->head - start < record.size_bytes)
        return;
    for (uint64_t offset = 0; offset < MIN(record.size_bytes, SAMPLE_START_BYTES);
         offset += X86_CACHE_LINE_BYTES)
        __builtin_prefetch(ring->data + ((start + offset) & mask));
    __builtin_prefetch(ring->data + ((start + record.size_bytes - 1) & mask));
}

void perf_ring_consume(struct perf_ring *ring, struct bytes record)
{
    ring->tail += record.size_bytes;
    /* The kernel writes to the same cache line for each record, so small ones are freed together.
     */
    if (ring->tail - ring->freed_tail < ring->size_bytes / FREED_PARTS)
        return;
    ring->freed_tail = ring->tail;
    __atomic_store_n(&ring->control->data_tail, ring->tail, __ATOMIC_RELEASE);
}
