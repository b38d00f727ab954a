/* perf_streams_linux.h: each CPU's two rings, and the events that write to them. A ring belongs to
 * an idle event on the recorder itself, so that it outlives any thread. A zeroed set is empty. */
#pragma once

#include "base/vec.h"
#include "capture/perf/missed_ticks.h"
#include "capture/perf/perf_access_linux.h"
#include "capture/perf/perf_records_linux.h"
#include "capture/perf/perf_ring_linux.h"

/* In place of a thread's id. */
#define PERF_EVERY_THREAD UINT32_MAX

struct perf_stream {
    int descriptor; /* Becomes readable when the ring is half full. */
    uint32_t cpu;
    bool has_samples;
    bool has_counters; /* Its samples are of the events that the user chose. */
    struct perf_ring ring;
    VEC(int) events;
    size_t stand_in_count;      /* The last of the events, which work in place of the others. */
    uint64_t closed_lost_count; /* What earlier stand-ins could not write. */

    /* The reader's own. */
    struct bytes next;
    struct perf_record next_record;
    struct perf_layout layout; /* Of every event that writes to the ring. */
    uint64_t previous_ns;
    uint64_t lost_count;
    struct missed_ticks ticks; /* In a stream of samples. */
};

/* A CPU's stream of samples follows its other one, and that of its counters comes last. */
struct perf_streams {
    VEC(struct perf_stream) all;
    uint64_t enabled_ns;
};

/* Shrinks the plan until its memory is granted. */
struct error *perf_streams_map(struct perf_streams *streams, struct perf_plan *plan,
                               uint32_t frequency_hz);
void perf_streams_release(struct perf_streams *streams);

/* Opens the event on the thread, writing to this stream. Gives its descriptor, which the stream
 * owns, or -1 with errno set. */
int perf_stream_add(struct perf_stream *stream, const struct perf_event_attr *event, uint32_t tid);
/* The same in the group of `leader`, or in one of its own for -1. */
int perf_stream_add_member(struct perf_stream *stream, const struct perf_event_attr *event,
                           uint32_t tid, int leader);
/* Adds a disabled event that is to take the place of the others. False with errno set. */
bool perf_stream_add_stand_in(struct perf_stream *stream, const struct perf_event_attr *event,
                              uint32_t tid);
void perf_stream_start_stand_ins(const struct perf_stream *stream);
/* Closes any stand-ins, and enables the others. */
void perf_stream_end_stand_ins(struct perf_stream *stream);
/* What its events could not write. 0 where the kernel does not count that. */
uint64_t perf_stream_lost_count(const struct perf_stream *stream);

void perf_streams_enable(struct perf_streams *streams);
void perf_streams_disable(const struct perf_streams *streams);
