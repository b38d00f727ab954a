#include "capture/annotations/ring_reader.h"

#include "base/cleanup.h"
#include "base/cursor.h"

enum {
    PREFETCH_BYTES = 1024
};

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

/* How many words can be read without leaving the segment. */
static size_t words_at_hand(const struct ring_reader *reader, const volatile uint64_t **out)
{
    size_t count = (MIN(reader->written, reader->segment_end) - reader->position) / WIRE_WORD_BYTES;
    if (count)
        *out = (const uint64_t *)(reader->segment_bytes + reader->position % WIRE_SEGMENT_BYTES);
    return count;
}

static uint64_t clamp(uint64_t time_ns, uint64_t earliest_ns, uint64_t latest_ns)
{
    return MAX(earliest_ns, MIN(time_ns, latest_ns));
}

static void become_short(struct ring_reader *reader, enum wire_kind kind, uint32_t domain,
                         uint32_t name, uint64_t time_ns)
{
    struct annotation *current = &reader->current;
    current->record.kind = kind;
    current->record.name = name;
    current->record.domain = domain;
    current->record.time_ns = time_ns;
    current->arguments = (struct wire_arguments){0};
    current->data = (struct bytes){0};
}

bool ring_reader_advance_short(struct ring_reader *reader, uint64_t until_ns)
{
    struct wire_record *record = &reader->current.record;
    for (const volatile uint64_t *at; words_at_hand(reader, &at);
         reader->position += WIRE_WORD_BYTES) {
        uint64_t word = *at;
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
        uint64_t time_ns = clamp(written_ns, record->time_ns, reader->latest_ns);
        if ((kind != WIRE_SHORT_BEGIN && kind != WIRE_SHORT_END) || time_ns > until_ns)
            return false;
        if (kind == WIRE_SHORT_BEGIN)
            become_short(reader, WIRE_TASK_BEGIN, reader->domain, wire_short_name_of(word),
                         time_ns);
        else
            become_short(reader, WIRE_TASK_END, wire_short_name_of(word), 0, time_ns);
        reader->written_time_ns = written_ns;
        reader->position += WIRE_WORD_BYTES;
        return true;
    }
    return false;
}

size_t ring_reader_take_leaves(struct ring_reader *reader, uint64_t until_ns, size_t limit,
                               struct ring_leaf *out)
{
    const volatile uint64_t *at = NULL;
    size_t pair_count = words_at_hand(reader, &at) / 2, count = 0;
    uint64_t written_ns = reader->written_time_ns, time_ns = reader->current.record.time_ns;
    const uint64_t latest_ns = reader->latest_ns;
    const uint32_t domain = reader->domain;
    for (; count < MIN(limit, pair_count); count++, at += 2) {
        uint64_t begin = at[0], end = at[1];
        uint64_t begin_ns = wire_short_time_of(begin, written_ns);
        uint64_t end_ns = wire_short_time_of(end, written_ns);
        struct ring_leaf leaf = {.begin_ns = clamp(begin_ns, time_ns, latest_ns),
                                 .name = wire_short_name_of(begin)};
        leaf.end_ns = clamp(end_ns, leaf.begin_ns, latest_ns);
        if ((uint8_t)begin != WIRE_SHORT_BEGIN || (uint8_t)end != WIRE_SHORT_END ||
            wire_short_name_of(end) != domain || leaf.end_ns > until_ns)
            break;
        __builtin_prefetch((const char *)at + PREFETCH_BYTES);
        out[count] = leaf;
        written_ns = end_ns;
        time_ns = leaf.end_ns;
    }
    if (count) {
        become_short(reader, WIRE_TASK_END, domain, 0, time_ns);
        reader->written_time_ns = written_ns;
        reader->position += count * 2 * WIRE_WORD_BYTES;
    }
    return count;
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
    reader->current.record.time_ns = clamp(record.time_ns, earliest_ns, reader->latest_ns);
    reader->domain = record.domain;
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
