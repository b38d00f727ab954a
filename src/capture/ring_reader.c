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

static void set_time(struct ring_reader *reader, uint64_t earliest_ns, uint64_t time_ns)
{
    reader->written_time_ns = time_ns;
    reader->current.record.time_ns = MAX(earliest_ns, MIN(time_ns, reader->latest_ns));
}

static void read_short(struct ring_reader *reader, uint64_t word)
{
    struct annotation *current = &reader->current;
    if (reader->was_long) {
        current->arguments = (struct wire_arguments){0};
        current->data = (struct bytes){0};
        reader->was_long = false;
    }
    bool is_begin = (uint8_t)word == WIRE_SHORT_BEGIN;
    uint32_t name = (uint32_t)(word >> 32);
    current->record.kind = is_begin ? WIRE_TASK_BEGIN : WIRE_TASK_END;
    current->record.name = is_begin ? name : 0;
    current->record.domain = is_begin ? reader->domain : name;
    /* The nearest time with those low bits, which may be just before the last. */
    const unsigned shift = 32 - WIRE_SHORT_TIME_BITS;
    int32_t step_ns =
        (int32_t)((((uint32_t)word >> shift) - (uint32_t)reader->written_time_ns) << shift) >> shift;
    set_time(reader, current->record.time_ns, reader->written_time_ns + (uint64_t)step_ns);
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
    set_time(reader, earliest_ns, record.time_ns);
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
        const uint8_t *start = reader->segment_bytes + reader->position % WIRE_SEGMENT_BYTES;
        uint64_t word = *(const volatile uint64_t *)start;
        uint8_t kind = (uint8_t)word;
        if (kind == WIRE_SHORT_BEGIN || kind == WIRE_SHORT_END) {
            reader->position += WIRE_WORD_BYTES;
            read_short(reader, word);
            return true;
        }
        if (kind == WIRE_SHORT_STACK) {
            reader->position += WIRE_WORD_BYTES;
            reader->current.record.stack_vaddr = word >> 8;
        } else if (kind == WIRE_SHORT_DOMAIN) {
            reader->position += WIRE_WORD_BYTES;
            reader->domain = (uint32_t)(word >> 8);
        } else if (kind == WIRE_SHORT_SKIP && reader->segment_end <= reader->written) {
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
