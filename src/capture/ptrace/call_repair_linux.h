/* call_repair_linux.h: hides a thread's stops from its system calls.
 *
 * To a call, a stop looks like a signal, and so does a signal that the thread ignores, which Linux
 * drops only while nobody traces it. Most calls then restart by themselves. Some fail with EINTR,
 * and are made again here, to end when their first timeout would have. Some give a short count, and
 * the rest is moved by a further call. A signal with a handler, or a group stop, has the effect
 * that it always has. A zeroed repair is idle. */
#pragma once

#include "capture/ptrace/system_calls_linux.h"
#include "capture/ptrace/tracee_linux.h"

struct call_repair {
    enum {
        REPAIR_IDLE,
        REPAIR_ARMED,  /* The registers are set for the further call. */
        REPAIR_INSIDE, /* That call has begun. */
        REPAIR_CUT,    /* It was cut short in turn, and the next stop arms another. */
    } phase;
    bool moves_rest, has_asked_for_stop;
    struct user_regs_struct original; /* What the program would see without us. */
    uint64_t deadline_ns;             /* Or 0. */
    int64_t timeout_result;
    /* Set it to have that many more entries and exits of calls watched, from the next stop. */
    unsigned watched_count;
    uint64_t entered_ns; /* Of a watched call, or 0. */
};

struct stopped_thread {
    uint32_t pid;
    const struct tracee_stop *stop;
    struct user_regs_struct registers;
    uint64_t now_ns;
    uint64_t blocked_since_ns; /* At the latest; `now_ns` if it is not known to have been. */
    bool leaves_at_once;       /* It is not to stay traced for the sake of a timeout. */
};

/* Call at every stop. */
void call_repair_handle(struct call_repair *repair, struct stopped_thread *thread);

/* Whether the thread must be resumed so that it stops at calls. */
bool call_repair_is_watching(const struct call_repair *repair);
/* Whether the program would get a wrong result if its tracer left now. */
bool call_repair_is_indispensable(const struct call_repair *repair);
/* When the thread must be interrupted, for its call to time out; or UINT64_MAX. */
uint64_t call_repair_deadline_ns(const struct call_repair *repair);
