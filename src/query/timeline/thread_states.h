/* thread_states.h: when each thread was blocked or ready, for drawing at any scale.
 * Threads: immutable once made, so any number may share it. */
#pragma once

#include "query/query.h"
#include "query/timeline/viewport.h"

/* X(ID, name) */
#define DRAWN_STATES(X) \
    X(RUNNING, "running") X(READY, "ready") X(MUTEX, "mutex") X(BLOCKED, "blocked")

#define AS_DRAWN_STATE(id, name) DRAWN_##id,
enum drawn_state {
    DRAWN_STATES(AS_DRAWN_STATE) DRAWN_STATE_COUNT
};

struct thread_states;

struct thread_states *thread_states_create(const struct profile *profile);
void thread_states_destroy(struct thread_states *states);

/* Whether the thread's states were recorded. */
bool thread_states_has(const struct profile *profile, uint32_t thread);

/* `times_ns` is zeroed, and gets the time in each pixel: all pixels for one state, and then for the
 * next. */
void thread_states_draw(const struct thread_states *states, uint32_t thread,
                        const struct viewport *viewport, double *times_ns);

struct found_wait {
    struct wait_row part;  /* The row itself, whose holder is that of the moment. */
    struct wait_row whole; /* With the times of all rows of its wait. */
};

/* The wait that fills most of the span. False if the thread was not off its CPU then. */
bool thread_states_find(const struct thread_states *states, uint32_t thread, uint64_t from_ns,
                        uint64_t to_ns, struct found_wait *out);
