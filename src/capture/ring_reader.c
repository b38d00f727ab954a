#include "capture/ring_reader.h"

#include "base/cleanup.h"
#include "base/cursor.h"

/* Stays where it is, and counts each claim of the agent's once. */
static void refuse(struct ring_reader *reader)
{
    reader->malformed_count += reader->written != reader->refused_written;
    reader->refused_written = reader->written;
    reader->written = reader->position;
}

uint64_t ring_reader_refresh(struct ring_reader *reader, uint64_t limit_bytes)
{
    reader->written = atomic_load_explicit(&reader->ring->written, memory_order_acquire);
    if (reader->written - reader->position > limit_bytes || reader->written % WIRE_WORD_BYTES)
        refuse(reader);
    return reader->written - reader->position;
}

static bool enter_segment(struct ring_reader *reader)
{
    const struct wire_memory *memory = reader->memory;
    uint32_t segment = reader->segment_bytes ? memory->header->next_segments[reader->segment]
                                             : reader->ring->first_segment;
    if (segment >= memory->segment_count) {
        refuse(reader);
        return false;
    }
    reader->segment = segment;
    reader->segment_bytes = wire_segment(memory, segment);
    reader->segment_end = reader->position + WIRE_SEGMENT_BYTES;
    atomic_store_explicit(&reader->ring->read, reader->position + 1, memory_order_release);
    return true;
}

static bool read_long(struct ring_reader *reader, const uint8_t *start)
{
    struct cursor in = cursor_over(
        (struct bytes){start, MIN(reader->written, reader->segment_end) - reader->position});
    struct wire_record record = {0};
    struct bytes head = cursor_bytes(&in, sizeof record);
    if (head.data)
        memcpy(&record, head.data, sizeof record);
    struct bytes arguments = cursor_bytes(&in, (uint64_t)record.argument_words * WIRE_WORD_BYTES);
    struct bytes data = cursor_bytes(&in, record.data_bytes);
    if (in.failed || record.kind < WIRE_FIRST_LONG || record.kind >= WIRE_KIND_COUNT ||
        record.type >= WIRE_TYPE_COUNT || arguments.size_bytes > sizeof(struct wire_arguments))
        return false;

    uint64_t earliest_ns = reader->current.record.time_ns;
    reader->current = (struct annotation){.record = record, .data = data};
    if (arguments.data)
        memcpy(&reader->current.arguments, arguments.data, arguments.size_bytes);
    reader->written_time_ns = record.time_ns;
    reader->current.record.time_ns = MAX(earliest_ns, MIN(record.time_ns, reader->latest_ns));
    reader->domain = record.domain;
    reader->was_long = true;
    reader->position += wire_record_bytes(&record);
    return true;
}

bool ring_reader_advance(struct ring_reader *reader)
{
    while (reader->position < reader->written) {
        if (reader->position == reader->segment_end && !enter_segment(reader))
            return false;
        if (ring_reader_advance_short(reader, UINT64_MAX))
            return true;
        if (reader->position == MIN(reader->written, reader->segment_end))
            continue;
        const uint8_t *start = reader->segment_bytes + reader->position % WIRE_SEGMENT_BYTES;
        if (*start == WIRE_SHORT_SKIP && reader->segment_end <= reader->written) {
            reader->position = reader->segment_end;
        } else if (read_long(reader, start)) {
            return true;
        } else {
            reader->malformed_count++;
            reader->position = MIN(reader->written, reader->segment_end);
        }
    }
    return false;
}
