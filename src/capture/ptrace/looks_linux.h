/* looks_linux.h: finds the threads that are running, and stops them for samples.
 *
 * A round looks at every hot thread, and at as many of the others as a small share of the time
 * allows. That share is saved up while the processes' own clocks show that no time is missing. */
#pragma once

#include "capture/ptrace/family_linux.h"

/* Set `family`, and leave the rest zeroed. */
struct looks {
    struct family *family;
    uint64_t due_ns; /* Of the next round. */
    uint64_t round_count;
    VEC(uint32_t) tids;
    bool may_spin;
    size_t cold_position;
    int64_t savings_ns;
    uint64_t search_due_ns;
    uint64_t audit_ns, missing_ns; /* When the last audit was, and what it found. */
    size_t hunt_count;             /* Threads to look at before the hunt for missing time ends. */
};

void looks_run_round(struct looks *looks);
