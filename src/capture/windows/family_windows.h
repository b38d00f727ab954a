/* family_windows.h: the processes and threads that are followed, from their start to their end.
 * A zeroed family is empty. Threads: no locking. */
#pragma once

#include "capture/windows/sampler_windows.h"

struct family {
    VEC(struct member *) members;
    uint64_t reviewed_ns;
};

/* Does nothing if it is followed already, or cannot be opened. All the CPU time of a new one
 * counts. */
void family_add(struct family *family, struct sampler *sampler, uint32_t pid, bool is_new);
/* Finds new threads, visits each, and lets go of those that have ended. */
void family_tick(struct family *family, struct sampler *sampler);
/* Gives the last CPU times, and the ends of the threads that have ended. */
void family_finish(struct family *family, struct sampler *sampler);
void family_release(struct family *family);
