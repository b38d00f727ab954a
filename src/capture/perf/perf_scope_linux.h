/* perf_scope_linux.h: the threads that events are opened on: a command's first, those of running
 * processes, or all. Events pass from a thread to its children. A zeroed scope is empty. */
#pragma once

#include "base/id_map.h"
#include "capture/collector.h"
#include "capture/perf/perf_streams_linux.h"

struct perf_scope {
    /* Set these. `follow` adds the events of one thread to the streams, and gives 0 or an errno. */
    struct perf_streams *streams;
    int (*follow)(void *context, uint32_t tid);
    void *context;

    bool is_system_wide;
    VEC(struct capture_event) found; /* Not yet delivered. */
    /* A thread born during an attach may have its own events and its parent's too. */
    bool may_repeat;
    struct id_map opener_by_identifier, opener_by_thread_and_stream;
    struct id_map ended_tids;
};

struct error *perf_scope_open(struct perf_scope *scope, const struct target *target,
                              bool is_system_wide);
void perf_scope_release(struct perf_scope *scope);

/* Delivers the threads that were alive before, once. */
void perf_scope_announce(struct perf_scope *scope, const struct capture_sink *sink);
/* False for a record that repeats another, or is of no living thread. */
bool perf_scope_keeps_next(struct perf_scope *scope, const struct perf_stream *stream);
/* Call with each event that is delivered. */
void perf_scope_observe(struct perf_scope *scope, const struct capture_event *event);
