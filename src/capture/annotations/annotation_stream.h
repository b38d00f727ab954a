/* annotation_stream.h: the records of all agents' rings, merged in order of time. Threads: one. */
#pragma once

#include "base/vec.h"
#include "capture/annotations/agent_link.h"
#include "capture/annotations/ring_reader.h"

/* One program in one process. */
struct annotation_source {
    struct agent_memory memory;
    VEC(struct annotation_ring *) rings;
    uint64_t name_bytes_read;
    uint32_t unserved_ids[WIRE_UNSERVED_LIMIT]; /* For the reader to note what it calls them. */
};

struct annotation_ring {
    struct ring_reader reader; /* Its `current` is the record. */
    struct annotation_source *source;
    uint32_t tid; /* 0 if unknown. */
    bool is_queued;
};

/* A zeroed one is empty. */
struct annotation_stream {
    VEC(struct annotation_source *) sources;
    VEC(struct annotation_ring *) queue; /* Those with a record, as a heap by its time. */
    bool has_given_first;
    uint64_t waiting_bytes; /* As of the last refresh. */
};

/* The stream borrows the memory until the source is removed. */
void annotation_stream_add(struct annotation_stream *stream, const struct agent_memory *memory);
/* Tells its agent to stop, and frees the source but not its memory. */
void annotation_stream_remove(struct annotation_stream *stream, struct annotation_source *source);
/* Remove all sources first. */
void annotation_stream_release(struct annotation_stream *stream);

/* Takes in what has been written. A record that is the cause of another is then never missed. */
void annotation_stream_refresh(struct annotation_stream *stream);
/* The ring whose record is next, if that is no later than `until_ns`. Until the next call, the
 * caller may go on through its short records, up to *run_until_ns_out. */
struct annotation_ring *annotation_stream_next(struct annotation_stream *stream, uint64_t until_ns,
                                               uint64_t *run_until_ns_out);

/* A name's bytes, in the shared memory. Read each name once: false if the id is malformed, or if
 * more has been read than the source can hold. */
bool annotation_source_name(struct annotation_source *source, uint32_t id, struct bytes *out);
/* Records that the agent dropped, and places where a ring was malformed. */
uint64_t annotation_source_lost_count(const struct annotation_source *source);
