/* ring_reader.h: decodes one of an agent's rings. Whatever the ring holds, this stays within the
 * memory, ends, and gives times that never go back. Threads: one. */
#pragma once

#include "base/bytes.h"
#include "base/cleanup.h"
#include "wire/memory.h"
#include "wire/record.h"

enum {
    RING_READER_PREFETCH_BYTES = 512
};

/* A record in its long form. Only the kind, the type and the sizes are known to be valid. */
struct annotation {
    struct wire_record record;
    struct wire_arguments arguments;
    struct bytes data; /* In the shared memory, so the target may still change it. */
};

/* Set `memory`, `ring` and `current.record.time_ns`, the earliest time; leave the rest zeroed. */
struct ring_reader {
    const struct wire_memory *memory;
    struct wire_ring *ring;
    struct annotation current;
    uint64_t latest_ns;
    uint64_t malformed_count; /* After each, the rest of its segment is skipped. */

    uint64_t position, written, refused_written;
    uint64_t segment_end; /* As a position. */
    const uint8_t *segment_bytes;
    uint32_t segment;
    /* What short records build on. */
    uint64_t written_time_ns;
    uint32_t domain;
    bool was_long;
};

/* Looks at how far the agent has written, and gives the bytes that wait. More than `limit_bytes` is
 * malformed. */
uint64_t ring_reader_refresh(struct ring_reader *reader, uint64_t limit_bytes);

/* Moves `current` to the next record. Its time is at most `latest_ns`, which the caller sets after
 * a refresh. False if there is none. */
bool ring_reader_advance(struct ring_reader *reader);

/* The same, but only to a short record that is at hand and no later than `until_ns`. It is inline,
 * because programs make tens of millions of them in a second. */
static inline bool ring_reader_advance_short(struct ring_reader *reader, uint64_t until_ns)
{
    struct wire_record *record = &reader->current.record;
    for (; reader->position < MIN(reader->written, reader->segment_end);
         reader->position += WIRE_WORD_BYTES) {
        const uint8_t *start = reader->segment_bytes + reader->position % WIRE_SEGMENT_BYTES;
        uint64_t word = *(const volatile uint64_t *)start;
        uint8_t kind = (uint8_t)word;
        if (kind == WIRE_SHORT_STACK) {
            record->stack_vaddr = wire_short_value_of(word);
            continue;
        }
        if (kind == WIRE_SHORT_DOMAIN) {
            reader->domain = (uint32_t)wire_short_value_of(word);
            continue;
        }
        uint64_t written_ns = wire_short_time_of(word, reader->written_time_ns);
        uint64_t time_ns = MAX(record->time_ns, MIN(written_ns, reader->latest_ns));
        if ((kind != WIRE_SHORT_BEGIN && kind != WIRE_SHORT_END) || time_ns > until_ns)
            return false;

        __builtin_prefetch(start + RING_READER_PREFETCH_BYTES);
        if (reader->was_long) {
            reader->current.arguments = (struct wire_arguments){0};
            reader->current.data = (struct bytes){0};
            reader->was_long = false;
        }
        bool is_begin = kind == WIRE_SHORT_BEGIN;
        record->kind = is_begin ? WIRE_TASK_BEGIN : WIRE_TASK_END;
        record->name = is_begin ? wire_short_name_of(word) : 0;
        record->domain = is_begin ? reader->domain : wire_short_name_of(word);
        record->time_ns = time_ns;
        reader->written_time_ns = written_ns;
        reader->position += WIRE_WORD_BYTES;
        return true;
    }
    return false;
}
