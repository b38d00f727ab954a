/* ring_reader.h: decodes one of an agent's rings. Whatever the ring holds, this stays within the
 * memory, ends, and gives times that never go back. Threads: one. */
#pragma once

#include "base/bytes.h"
#include "wire/memory.h"
#include "wire/record.h"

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
};

/* Looks at how far the agent has written, and gives the bytes that wait. More than `limit_bytes` is
 * malformed. */
uint64_t ring_reader_refresh(struct ring_reader *reader, uint64_t limit_bytes);

/* Moves `current` to the next record. Its time is at most `latest_ns`, which the caller sets after
 * a refresh. False if there is none. */
bool ring_reader_advance(struct ring_reader *reader);

/* The same, but only to a short record that is at hand and no later than `until_ns`. */
bool ring_reader_advance_short(struct ring_reader *reader, uint64_t until_ns);

/* A plain task with nothing between its begin and its end, as most are. */
struct ring_leaf {
    uint64_t begin_ns, end_ns;
    uint32_t name;
};

/* Moves past up to `limit` leaves that come next and end by `until_ns`, and gives their number.
 * They are in the domain and on the stack of `current`, which becomes the end of the last. */
size_t ring_reader_take_leaves(struct ring_reader *reader, uint64_t until_ns, size_t limit,
                               struct ring_leaf *out);
