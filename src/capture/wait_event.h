/* wait_event.h: the events of the threading analysis. A collector gives CAPTURE_STATE, and as many
 * of the others as its system allows. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum thread_state {
    THREAD_RUNNING,
    THREAD_READY, /* It could run, but has no CPU. */
    THREAD_BLOCKED,
};

/* CAPTURE_STATE: the thread is in this state from now on. A thread is running until it has one.
 * THREAD_BLOCKED twice in a row means that it ran unseen in between, and waits anew. */
struct capture_state {
    enum thread_state state;
    /* It was found so by a look, and changed at some time since the look before. Such a collector
     * need not tell ready threads from running ones. */
    bool is_sampled;
    /* If it was blocked until now: how much earlier that wait is to end, as far as is known. */
    uint64_t earlier_ns;
};

enum capture_wait_kind {
    CAPTURE_WAIT_OTHER,
    CAPTURE_WAIT_ADDRESS, /* On a word of memory, for a reason that only the stack can tell. */
    CAPTURE_WAIT_MUTEX,
    CAPTURE_WAIT_JOIN,
    CAPTURE_WAIT_SLEEP,
    CAPTURE_WAIT_IO,
    CAPTURE_WAIT_POLL,
    CAPTURE_WAIT_PAGE_FAULT,
    CAPTURE_WAIT_SIGNAL,
    CAPTURE_WAIT_FILE_LOCK,
    CAPTURE_WAIT_STOPPED,
};

/* CAPTURE_WAIT: what a blocked thread waits for. Once for each wait is enough, and waits that get
 * none are estimated from those that do, so which get one must not depend on their cause. */
struct capture_wait {
    enum capture_wait_kind kind;
    const struct capture_sample *sample; /* Registers and stack; those that are unknown are 0. */
    uint64_t copied_ns;     /* When the copy was done. If the wait ended before, it is doubted. */
    uint64_t busy_until_ns; /* The recorder, which may have had the thread's CPU. Or 0. */
    uint64_t object_vaddr;  /* Or 0. */
    const char *file;       /* Or NULL. */
    uint32_t joined_tid;    /* Or 0. */
};

/* CAPTURE_HOLDER: who holds a mutex of `pid` that threads wait for. Give it about as often as
 * samples, for as long as they wait. */
struct capture_holder {
    uint64_t object_vaddr;
    bool is_held;
    bool was_released; /* Since the last waiter came, though it may be held again. */
    uint32_t tid;      /* 0 if the mutex does not say. */
};

/* CAPTURE_SCHEDULE: the scheduler's totals for the thread. They show how much of the time between
 * blocking and running again was spent ready, which no switch does. */
struct capture_schedule {
    uint64_t cpu_ns, ready_ns;
    uint32_t cpu_count; /* Now and then: the CPUs that the whole target may use. */
};
