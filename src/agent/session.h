/* session.h: the process's link to the recorder. It opens at the first record, so a process that
 * says nothing costs nothing, and anew in the child of a fork and for each recorder that attaches.
 * Threads: any. */
#pragma once

#include "agent/ring.h"
#include "wire/record.h"

enum {
    /* Stack addresses 4 GiB apart share a bit, which only costs the second its probe. */
    SESSION_GRAIN_COUNT = 1 << 23
};

struct session {
    struct wire_memory memory;
    struct ring_pool *rings;
    _Atomic uint64_t *probed_grains; /* A bit for each part of a stack that has been probed. */
};

/* NULL if no recorder listens, or it has stopped. */
struct session *session_get(void);
/* Quicker: true if session_get() would do nothing but give NULL. */
bool session_is_idle(void);
/* Stops this process's records for good. */
void session_end(void);
/* In the child of a fork: lets go of what belongs to the parent. */
void session_forget(void);

static inline _Atomic uint64_t *session_grain_word(_Atomic uint64_t *grains, uint64_t stack_vaddr)
{
    return &grains[(stack_vaddr >> WIRE_PROBE_GRAIN_BITS) % SESSION_GRAIN_COUNT / 64];
}

static inline uint64_t session_grain_bit(uint64_t stack_vaddr)
{
    return UINT64_C(1) << (stack_vaddr >> WIRE_PROBE_GRAIN_BITS) % 64;
}
