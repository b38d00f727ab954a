/* tracer_linux.h: the process that traces the target for the recorder.
 *
 * A tracee waits for its tracer at every signal and new thread, so the tracer is a process apart,
 * which does nothing slow and which no signal to the recorder or its group reaches. It leaves when
 * the recorder closes its end of their socket, or dies. Its exit releases every thread at once,
 * without waking those that sleep. */
#pragma once

#include "capture/ptrace/event_queue_linux.h"

struct tracer_plan {
    struct event_queue *queue;
    uint64_t period_ns;
    bool tells_states;
    uint32_t command_pid; /* Or 0, with running processes. */
    const uint32_t *pids;
    size_t pid_count;
    int socket; /* The tracer begins once a byte arrives. */
};

struct tracer_message {
    enum {
        TRACER_ATTACHED,
        TRACER_REFUSED,
        TRACER_QUEUE_FILLS,
        TRACER_FINISHED, /* Every event is in the queue. */
    } kind;
    int failure; /* An errno value, for a refusal. */
    uint32_t pid, tid;
    uint64_t cpu_ns; /* The tracer's own, when it has finished. */
};

/* Call in the child of a fork. */
__attribute__((noreturn)) void tracer_run(const struct tracer_plan *plan);
