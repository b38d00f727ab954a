/* rings_target.c: the memory that an agent shares, taken as far as the rows of a result. The input
 * is a `struct preamble`, and then the records of two rings. Samples come between them. */
#include <stdlib.h>
#include <sys/mman.h>

#include "base/cursor.h"
#include "mutation.h"
#include "rows.h"

enum {
    PID = 0x7fff0000, /* Higher than Linux gives. */
    RING_COUNT = 2,
    NAME_COUNT = 6,
    SAMPLE_COUNT = 8,
    STACK_VADDR = 0x70000,
    STEP_NS = 1000,
};

struct preamble {
    uint32_t first_ring_words, unserved_name;
    struct {
        uint32_t first_segment, next_segment; /* As differences from those of a sound ring. */
        uint64_t surplus_bytes;               /* That it claims to have written. */
    } rings[RING_COUNT];
    uint8_t names[NAME_COUNT][8];
};

static void fill(const struct wire_memory *memory, struct bytes input)
{
    struct preamble preamble;
    memcpy(&preamble, input.data, sizeof preamble);
    struct cursor in = cursor_over(input);
    cursor_seek(&in, sizeof preamble);
    struct wire_header *header = memory->header;
    memcpy(memory->names + sizeof preamble.names[0], preamble.names, sizeof preamble.names);
    header->ring_count = RING_COUNT;
    header->unserved_names[0] = preamble.unserved_name;
    header->unserved_counts[0][0] = header->dropped_count = preamble.unserved_name;
    for (uint32_t i = 0; i < RING_COUNT; i++) {
        size_t size_bytes = MIN(cursor_left(&in), (size_t)WIRE_SEGMENT_BYTES) / WIRE_WORD_BYTES;
        size_bytes = MIN(size_bytes, i ? SIZE_MAX : preamble.first_ring_words) * WIRE_WORD_BYTES;
        struct bytes records = cursor_bytes(&in, size_bytes);
        if (records.data)
            memcpy(wire_segment(memory, i), records.data, records.size_bytes);
        header->rings[i].written = size_bytes + preamble.rings[i].surplus_bytes;
        header->rings[i].first_segment = i + preamble.rings[i].first_segment;
        header->next_segments[i] = i + preamble.rings[i].next_segment;
    }
}

static void emit(struct transcriber *transcriber, struct capture_event event)
{
    struct capture_sink sink = transcriber_sink(transcriber);
    event.pid = PID;
    capture_emit(&sink, &event);
}

static void run(struct bytes input)
{
    if (input.size_bytes < sizeof(struct preamble))
        return;
    void *start = mmap(NULL, WIRE_MEMORY_LEAST_BYTES, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        abort();
    struct agent_memory memory = {wire_memory_at(start, WIRE_MEMORY_LEAST_BYTES), PID, PID, 0};
    fill(&memory.wire, input);

    struct transcriber *transcriber = transcriber_create(STEP_NS, false);
    for (uint32_t i = 0; i < RING_COUNT; i++)
        emit(transcriber, (struct capture_event){CAPTURE_THREAD_START, .tid = PID + i,
                                                 .parent = {i ? PID : 0, i ? PID : 0}});
    annotations_add_agent(transcriber->annotations, &memory);
    struct capture_sample sample = {.has_registers = true};
    for (uint64_t i = 1; i <= SAMPLE_COUNT; i++) {
        annotations_refresh(transcriber->annotations);
        sample.registers[CAPTURE_STACK_POINTER] = STACK_VADDR * (1 + i % 3);
        sample.registers[CAPTURE_INSTRUCTION_POINTER] = i;
        emit(transcriber, (struct capture_event){CAPTURE_SAMPLE, .tid = PID + i % RING_COUNT,
                                                 .time_ns = i * STEP_NS, .sample = &sample});
    }
    annotations_advance(transcriber->annotations, transcriber->latest_ns = FUZZ_NOW_NS);
    rows_finish_and_verify(transcriber);
    transcriber_destroy(transcriber);
}

/* A record that is well formed, with so few ids and names that it meets those of others. */
static void make_record(uint64_t *random, struct text *out)
{
    uint8_t kind = (uint8_t)random_below(random, WIRE_KIND_COUNT);
    uint32_t name = 2 * (uint32_t)random_below(random, NAME_COUNT + 1);
    uint64_t time_ns = random_below(random, SAMPLE_COUNT * STEP_NS);
    uint64_t stack_vaddr = STACK_VADDR * (1 + random_below(random, 3));
    if (kind < WIRE_FIRST_LONG) {
        kind = WIRE_SHORT_BEGIN + kind % (WIRE_SHORT_SKIP - WIRE_SHORT_BEGIN);
        uint64_t word = kind <= WIRE_SHORT_END     ? wire_short_timed(kind, time_ns, name)
                        : kind == WIRE_SHORT_STACK ? wire_short_value(kind, stack_vaddr)
                                                   : wire_short_value(kind, name);
        text_append(out, &word, sizeof word);
        return;
    }
    uint64_t words[20], data_words = random_below(random, 2) * random_below(random, 12);
    for (size_t i = 0; i < COUNT_OF(words); i++)
        words[i] = random_below(random, 2) * random_below(random, 4);
    struct wire_record record = {
        .kind = kind,
        .detail = (uint8_t)random_below(random, 8),
        .type = (uint8_t)random_below(random, WIRE_TYPE_COUNT),
        .argument_words = sizeof(struct wire_arguments) / WIRE_WORD_BYTES,
        .data_bytes = (uint32_t)data_words * WIRE_WORD_BYTES,
        .name = name,
        .domain = 2 * (uint32_t)random_below(random, 3),
        .time_ns = time_ns,
        .stack_vaddr = stack_vaddr,
    };
    text_append(out, &record, sizeof record);
    text_append(out, words, (record.argument_words + data_words) * WIRE_WORD_BYTES);
}

static bool mutate(struct mutation *mutation)
{
    if (random_below(&mutation->random, 2))
        return mutation_overwrite_anywhere(mutation);
    CLEANUP(text_release) struct text record = {0};
    make_record(&mutation->random, &record);
    return mutation_insert(mutation, mutation->size_bytes, &record);
}

const struct fuzz_target rings_target = {"rings", run, mutate};
