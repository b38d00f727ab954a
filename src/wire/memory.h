/* memory.h: the layout of the memory that one process's agent shares with the recorder.
 *
 * The agent makes the memory and sends it to the recorder with a greeting. It holds a header, then
 * names, then segments. Each thread writes records (record.h) to a ring of its own: a chain of
 * segments that grows while the recorder is behind, and whose segments are reused once read. So
 * only as much memory is touched as the backlog needs.
 *
 * The target can write anything here at any time. The recorder reads each value once, and checks
 * it. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* Holds the agent's path, for hotspur/annotate.h. */
#define WIRE_AGENT_VARIABLE "HOTSPUR_AGENT"
/* All that do. */
#define WIRE_PATH_VARIABLES "INTEL_LIBITTNOTIFY64", "INTEL_JIT_PROFILER64", WIRE_AGENT_VARIABLE
/* Holds the recorder's address, followed by its secret. */
#define WIRE_RECORDER_VARIABLE "HOTSPUR_RECORDER"
#define WIRE_ADDRESS_PREFIX "hotspur-"
/* With a process's id, the address of a recorder that is attached to it. */
#define WIRE_ATTACHED_PREFIX "hotspur-attached-"
#define WIRE_DOORBELL_NAME "hotspur-doorbell"
/* Starts the global block of Intel's stub. The recorder looks for it in a file, the agent in
 * memory. */
#define WIRE_ITT_MAGIC "\xed\xab\xab\xec\x0d\xee\xda\x30"

enum {
    WIRE_VERSION = 1,
    WIRE_ADDRESS_BYTES = 16,
    WIRE_SECRET_BYTES = 32,
    WIRE_RECORDER_BYTES = WIRE_ADDRESS_BYTES + WIRE_SECRET_BYTES,

    WIRE_RING_COUNT = 4096,
    WIRE_SEGMENT_BYTES = 1 << 16,
    WIRE_SEGMENT_LIMIT = 6144,
    WIRE_HEADER_BYTES = 9 * WIRE_SEGMENT_BYTES,
    WIRE_MEMORY_LEAST_BYTES = 1 << 21,
    WIRE_MEMORY_MOST_BYTES = 1 << 29,

    /* A name is a 32-bit length and that many bytes. Its id is its offset among the names, divided
     * by this. Id 0 is no name. */
    WIRE_NAME_ALIGNMENT = 4,
    WIRE_NAME_LIMIT_BYTES = 1 << 16,

    WIRE_UNSERVED_LIMIT = 128,
    /* Threads count in different rows, so that they seldom share a cache line. */
    WIRE_UNSERVED_ROW_COUNT = 16,
};

struct wire_greeting {
    char secret[WIRE_SECRET_BYTES];
    uint32_t version;
    uint32_t pid; /* As the process itself sees it. */
    uint64_t time_ns;
};

/* An agent that was loaded without a recorder watches this, for one that attaches later. */
struct wire_doorbell {
    _Atomic uint32_t ring_count; /* Grows once `recorder` is in place. */
    char recorder[WIRE_RECORDER_BYTES];
};

/* Positions count all the bytes that ever went through the ring. */
struct wire_ring {
    _Alignas(64) _Atomic uint64_t written;
    _Atomic uint32_t first_segment;
    /* The recorder is done with a segment when this has passed its end, not merely reached it. */
    _Alignas(64) _Atomic uint64_t read;
};

struct wire_header {
    /* Written by the recorder. */
    _Atomic uint32_t heartbeat; /* Changes whenever it looks at the rings. */
    _Atomic uint32_t closed;    /* It wants no more records. */

    /* Written by the agent. */
    _Alignas(64) _Atomic uint32_t ring_count;
    _Atomic uint32_t distrusts_tsc;
    _Atomic uint64_t dropped_count, cut_text_count;
    _Atomic uint32_t unserved_names[WIRE_UNSERVED_LIMIT];
    _Alignas(64) _Atomic uint64_t unserved_counts[WIRE_UNSERVED_ROW_COUNT][WIRE_UNSERVED_LIMIT];
    _Atomic uint32_t next_segments[WIRE_SEGMENT_LIMIT];
    struct wire_ring rings[WIRE_RING_COUNT];
};

_Static_assert(sizeof(struct wire_header) <= WIRE_HEADER_BYTES, "the header outgrew its room");

/* Where the parts lie. Each side works this out for itself, from the size alone. */
struct wire_memory {
    struct wire_header *header;
    uint64_t size_bytes;
    uint8_t *names, *segments;
    uint32_t names_bytes, segment_count;
};

static inline bool wire_size_is_valid(uint64_t size_bytes)
{
    return size_bytes >= WIRE_MEMORY_LEAST_BYTES && size_bytes <= WIRE_MEMORY_MOST_BYTES &&
           (size_bytes & (size_bytes - 1)) == 0;
}

static inline struct wire_memory wire_memory_at(void *start, uint64_t size_bytes)
{
    uint32_t names_bytes = (uint32_t)(size_bytes / 4);
    uint8_t *names = (uint8_t *)start + WIRE_HEADER_BYTES;
    return (struct wire_memory){
        .header = start,
        .size_bytes = size_bytes,
        .names = names,
        .segments = names + names_bytes,
        .names_bytes = names_bytes,
        .segment_count =
            (uint32_t)((size_bytes - WIRE_HEADER_BYTES - names_bytes) / WIRE_SEGMENT_BYTES),
    };
}

static inline uint8_t *wire_segment(const struct wire_memory *memory, uint32_t segment)
{
    return memory->segments + (uint64_t)segment * WIRE_SEGMENT_BYTES;
}
