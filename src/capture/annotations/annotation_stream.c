#include "capture/annotations/annotation_stream.h"

#include <stdlib.h>

#include "base/cursor.h"
#include "base/memory.h"
#include "base/os_clock.h"

static uint64_t time_of(const struct annotation_ring *ring)
{
    return ring->reader.current.record.time_ns;
}

static void sift_down(struct annotation_stream *stream, size_t position)
{
    struct annotation_ring **heap = stream->queue.items, *ring = heap[position];
    for (size_t child = 2 * position + 1; child < stream->queue.count; child = 2 * position + 1) {
        child += child + 1 < stream->queue.count && time_of(heap[child + 1]) < time_of(heap[child]);
        if (time_of(ring) <= time_of(heap[child]))
            break;
        heap[position] = heap[child];
        position = child;
    }
    heap[position] = ring;
}

static void order_queue(struct annotation_stream *stream)
{
    for (size_t i = stream->queue.count / 2; i-- > 0;)
        sift_down(stream, i);
}

/* Moves past the record that was last given out. */
static inline void settle(struct annotation_stream *stream)
{
    if (!stream->has_given_first)
        return;
    stream->has_given_first = false;
    struct annotation_ring *first = stream->queue.items[0];
    if (!ring_reader_advance(&first->reader)) {
        first->is_queued = false;
        stream->queue.items[0] = stream->queue.items[--stream->queue.count];
    }
    if (stream->queue.count > 1)
        sift_down(stream, 0);
}

void annotation_stream_add(struct annotation_stream *stream, const struct agent_memory *memory)
{
    struct annotation_source *source = MEMORY_NEW(struct annotation_source);
    source->memory = *memory;
    VEC_PUSH(&stream->sources, source);
}

void annotation_stream_remove(struct annotation_stream *stream, struct annotation_source *source)
{
    settle(stream);
    for (size_t i = stream->queue.count; i-- > 0;) {
        if (stream->queue.items[i]->source == source)
            stream->queue.items[i] = stream->queue.items[--stream->queue.count];
    }
    order_queue(stream);
    for (size_t i = stream->sources.count; i-- > 0;) {
        if (stream->sources.items[i] == source)
            stream->sources.items[i] = stream->sources.items[--stream->sources.count];
    }
    source->memory.wire.header->closed = true;
    VEC_EACH(ring, &source->rings)
        free(*ring);
    vec_release(&source->rings);
    free(source);
}

void annotation_stream_release(struct annotation_stream *stream)
{
    vec_release(&stream->sources);
    vec_release(&stream->queue);
}

static void add_new_rings(struct annotation_source *source)
{
    const struct wire_memory *memory = &source->memory.wire;
    uint32_t ring_count = memory->header->ring_count;
    while (source->rings.count < MIN(ring_count, (uint32_t)WIRE_RING_COUNT)) {
        struct annotation_ring *ring = MEMORY_NEW(struct annotation_ring);
        ring->source = source;
        ring->reader.memory = memory;
        ring->reader.ring = &memory->header->rings[source->rings.count];
        ring->reader.current.record.time_ns = source->memory.start_ns;
        VEC_PUSH(&source->rings, ring);
    }
}

static void refresh_source(struct annotation_stream *stream, struct annotation_source *source)
{
    source->memory.wire.header->heartbeat++;
    add_new_rings(source);
    /* Rings that claim more than the memory holds could keep the recorder busy for hours. */
    uint64_t room_bytes = source->memory.wire.size_bytes;
    VEC_EACH(ring, &source->rings)
        room_bytes -= ring_reader_refresh(&(*ring)->reader, room_bytes);
    stream->waiting_bytes += source->memory.wire.size_bytes - room_bytes;

    /* A record from the future would hold up its ring. */
    uint64_t latest_ns = os_clock_monotonic_ns();
    VEC_EACH(each, &source->rings) {
        struct annotation_ring *ring = *each;
        ring->reader.latest_ns = latest_ns;
        if (!ring->is_queued && ring_reader_advance(&ring->reader)) {
            ring->is_queued = true;
            VEC_PUSH(&stream->queue, ring);
        }
    }
}

void annotation_stream_refresh(struct annotation_stream *stream)
{
    settle(stream);
    stream->waiting_bytes = 0;
    VEC_EACH(source, &stream->sources)
        refresh_source(stream, *source);
    order_queue(stream);
}

struct annotation_ring *annotation_stream_next(struct annotation_stream *stream, uint64_t until_ns,
                                               uint64_t *run_until_ns_out)
{
    settle(stream);
    if (!stream->queue.count || time_of(stream->queue.items[0]) > until_ns)
        return NULL;
    struct annotation_ring *ring = stream->queue.items[0];
    if (ring->reader.current.record.kind == WIRE_THREAD)
        ring->tid = agent_memory_thread(&ring->source->memory,
                                        (uint32_t)ring->reader.current.arguments.value);
    for (size_t child = 1; child <= 2 && child < stream->queue.count; child++)
        until_ns = MIN(until_ns, time_of(stream->queue.items[child]));
    *run_until_ns_out = until_ns;
    stream->has_given_first = true;
    return ring;
}

bool annotation_source_name(struct annotation_source *source, uint32_t id, struct bytes *out)
{
    const struct wire_memory *memory = &source->memory.wire;
    struct cursor in = cursor_over((struct bytes){memory->names, memory->names_bytes});
    cursor_seek(&in, (uint64_t)id * WIRE_NAME_ALIGNMENT);
    *out = cursor_bytes(&in, cursor_u32(&in));
    if (in.failed || out->size_bytes > WIRE_NAME_LIMIT_BYTES)
        return false;
    source->name_bytes_read += sizeof(uint32_t) + out->size_bytes;
    return source->name_bytes_read <= memory->names_bytes;
}

uint64_t annotation_source_lost_count(const struct annotation_source *source)
{
    uint64_t count = source->memory.wire.header->dropped_count;
    VEC_EACH(ring, &source->rings)
        count += (*ring)->reader.malformed_count;
    return count;
}
