/* ring_reader_test.c: a ring gives back what was written, and junk cannot lead the reader astray.
 */
#include <stdlib.h>
#include <string.h>

#include "base/cleanup.h"
#include "capture/annotations/ring_reader.h"
#include "testing.h"

struct ring {
    struct wire_memory memory;
    struct ring_reader reader;
    uint8_t *start, *cursor;
};

static int make_ring(void **state)
{
    struct ring *ring = calloc(1, sizeof *ring);
    void *bytes = memset(aligned_alloc(64, WIRE_MEMORY_LEAST_BYTES), 0, WIRE_MEMORY_LEAST_BYTES);
    ring->memory = wire_memory_at(bytes, WIRE_MEMORY_LEAST_BYTES);
    ring->reader = (struct ring_reader){
        .memory = &ring->memory, .ring = ring->memory.header->rings, .latest_ns = UINT64_MAX};
    ring->start = ring->cursor = wire_segment(&ring->memory, 0);
    *state = ring;
    return 0;
}

static int free_ring(void **state)
{
    struct ring *ring = *state;
    free(ring->memory.header);
    free(ring);
    return 0;
}

static void put(struct ring *ring, const void *bytes, size_t size_bytes)
{
    memcpy(ring->cursor, bytes, size_bytes);
    ring->cursor += size_bytes;
    ring->reader.ring->written = (uint64_t)(ring->cursor - ring->start);
    ring_reader_refresh(&ring->reader, WIRE_MEMORY_LEAST_BYTES);
}

static void put_word(struct ring *ring, uint64_t word)
{
    put(ring, &word, sizeof word);
}

static void put_long(struct ring *ring, struct wire_record record)
{
    put(ring, &record, sizeof record);
}

static const struct wire_record *next(struct ring *ring)
{
    assert_true(ring_reader_advance(&ring->reader));
    return &ring->reader.current.record;
}

static void short_times_carry_over_and_never_go_back(void **state)
{
    struct ring *ring = *state;
    const uint64_t base_ns = (UINT64_C(1) << 40) - 5;
    put_long(ring, (struct wire_record){WIRE_MARKER, .domain = 3, .time_ns = base_ns});
    put_word(ring, wire_short_timed(WIRE_SHORT_BEGIN, base_ns + 10, 7));
    put_word(ring, wire_short_value(WIRE_SHORT_STACK, 0x7fff12345678));
    put_word(ring, wire_short_timed(WIRE_SHORT_END, base_ns + 2, 3));
    next(ring);
    const struct wire_record *record = next(ring);
    assert_true(record->kind == WIRE_TASK_BEGIN && record->name == 7 && record->domain == 3);
    assert_int_equal(record->time_ns, base_ns + 10);
    assert_int_equal(next(ring)->time_ns, base_ns + 10);
    assert_int_equal(record->stack_vaddr, 0x7fff12345678);
    assert_false(ring_reader_advance(&ring->reader));
}

static void leaves_stop_at_the_time_limit_and_at_nesting(void **state)
{
    struct ring *ring = *state;
    put_long(ring, (struct wire_record){WIRE_MARKER, .domain = 3, .time_ns = 1000});
    const enum wire_kind begin = WIRE_SHORT_BEGIN, end = WIRE_SHORT_END;
    const enum wire_kind kinds[] = {begin, end, begin, end, begin, begin, end};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        put_word(ring, wire_short_timed(kinds[i], 1010 + 10 * i, kinds[i] == end ? 3 : 7));
    next(ring);
    struct ring_leaf leaves[4];
    assert_int_equal(ring_reader_take_leaves(&ring->reader, 1035, COUNT_OF(leaves), leaves), 1);
    assert_int_equal(ring_reader_take_leaves(&ring->reader, 9999, COUNT_OF(leaves), leaves), 1);
    assert_true(leaves[0].begin_ns == 1030 && leaves[0].end_ns == 1040 && leaves[0].name == 7);
    assert_int_equal(next(ring)->time_ns, 1050);
}

static void a_segment_is_released_only_once_it_is_left(void **state)
{
    struct ring *ring = *state;
    put_long(ring, (struct wire_record){WIRE_MARKER, .name = 1});
    put_word(ring, WIRE_SHORT_SKIP);
    ring->memory.header->next_segments[0] = 5;
    ring->cursor = wire_segment(&ring->memory, 5);
    ring->start = ring->cursor - WIRE_SEGMENT_BYTES;
    put_long(ring, (struct wire_record){WIRE_MARKER, .name = 2});
    assert_int_equal(next(ring)->name, 1);
    assert_true(ring->reader.ring->read <= WIRE_SEGMENT_BYTES);
    assert_int_equal(next(ring)->name, 2);
    assert_true(ring->reader.ring->read > WIRE_SEGMENT_BYTES);
    assert_int_equal(ring->reader.malformed_count, 0);
}

static void a_record_that_claims_too_much_is_counted(void **state)
{
    struct ring *ring = *state;
    put_long(ring, (struct wire_record){WIRE_METADATA, .data_bytes = 8});
    assert_false(ring_reader_advance(&ring->reader));
    assert_int_equal(ring->reader.malformed_count, 1);
    put_long(ring, (struct wire_record){WIRE_MARKER, .name = 2});
    assert_int_equal(next(ring)->name, 2);
}

static void check_current(const struct ring *ring, uint64_t earliest_ns)
{
    const struct annotation *current = &ring->reader.current;
    assert_in_range(current->record.kind, WIRE_FIRST_LONG, WIRE_KIND_COUNT - 1);
    assert_in_range(current->record.time_ns, earliest_ns, ring->reader.latest_ns);
    if (current->data.size_bytes)
        assert_in_range((uintptr_t)current->data.data + current->data.size_bytes,
                        (uintptr_t)ring->memory.segments,
                        (uintptr_t)ring->memory.header + ring->memory.size_bytes);
}

static void junk_stays_within_the_memory_and_ends(void **state)
{
    struct ring *ring = *state;
    uint64_t seed = 1, record_count = 0;
    for (size_t i = 0; i < (size_t)ring->memory.segment_count * WIRE_SEGMENT_BYTES; i++)
        ring->memory.segments[i] = testing_random(&seed, i % 8 ? 2 : 20) * (i % 8 < 5);
    for (uint64_t round = 1; round < 20000; round++) {
        ring->memory.header->next_segments[testing_random(&seed, ring->memory.segment_count)] =
            testing_random(&seed, ring->memory.segment_count + 1);
        ring->reader.ring->written = round % 50
                                         ? ring->reader.position + 4 * testing_random(&seed, 100)
                                         : testing_random(&seed, UINT64_MAX);
        ring_reader_refresh(&ring->reader, WIRE_MEMORY_LEAST_BYTES);
        ring->reader.latest_ns = round * 1000;
        for (uint64_t earliest_ns = ring->reader.current.record.time_ns;
             ring_reader_advance(&ring->reader); record_count++) {
            check_current(ring, earliest_ns);
            earliest_ns = ring->reader.current.record.time_ns;
        }
    }
    assert_true(record_count > 100 && ring->reader.malformed_count > 100);
}

int main(void)
{
#define WITH_RING(test) cmocka_unit_test_setup_teardown(test, make_ring, free_ring)
    const struct CMUnitTest tests[] = {
        WITH_RING(short_times_carry_over_and_never_go_back),
        WITH_RING(leaves_stop_at_the_time_limit_and_at_nesting),
        WITH_RING(a_segment_is_released_only_once_it_is_left),
        WITH_RING(a_record_that_claims_too_much_is_counted),
        WITH_RING(junk_stays_within_the_memory_and_ends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
