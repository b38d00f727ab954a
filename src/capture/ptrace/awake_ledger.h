/* awake_ledger.h: keeps a thread's sampled waits from taking in time in which it was awake.
 *
 * On a busy machine the tracer gets a CPU just when a thread gives one up, so looks find threads
 * blocked too often. The scheduler's totals show by how much, and later waits end that much sooner.
 */
#pragma once

#include "capture/ptrace/sample_scale.h"

/* Starts zeroed. */
struct awake_ledger {
    uint64_t total_ns; /* Running and ready time when it was last found blocked. */
    uint64_t woken_ns; /* When it was then found awake, or 0. */
    int64_t unseen_ns; /* Awake time that was taken for waiting, or less than 0 for the reverse. */
};

/* For a thread that is found in a new wait. Its totals are complete only then. */
void awake_ledger_block(struct awake_ledger *ledger, uint64_t now_ns,
                        const struct thread_times *times);
/* For a thread that was blocked, and is found awake. */
void awake_ledger_wake(struct awake_ledger *ledger, uint64_t now_ns);
/* How much sooner to end a wait that was last seen `room_ns` ago. */
uint64_t awake_ledger_take(struct awake_ledger *ledger, uint64_t room_ns);
