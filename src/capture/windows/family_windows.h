/* family_windows.h: the processes and threads that are followed, from their start to their end.
 *
 * They are found by searching, and count as started at the search before. So a thread's start comes
 * before its first annotation, as long as a search precedes each drain. Threads: no locking. */
#pragma once

#include "capture/target.h"
#include "capture/windows/sampler_windows.h"

/* Set `target` and `sampler`, and leave the rest zeroed. */
struct family {
    struct target *target;
    struct sampler *sampler;
    VEC(struct member *) members;
    uint64_t searched_ns; /* 0 before the start, and after the finish. */
    uint64_t reviewed_ns;
};

void family_start(struct family *family);
void family_search(struct family *family);
/* Visits each thread, lets go of those that have ended, and searches. */
void family_tick(struct family *family);
/* Gives the last CPU times, and the ends of the threads that have ended. */
void family_finish(struct family *family);
void family_release(struct family *family);
