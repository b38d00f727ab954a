/* system_calls_windows.h: tells from where a thread stands whether it is blocked. */
#pragma once

#include "capture/windows/snapshot_windows.h"

enum blocking {
    BLOCKS_NEVER,
    BLOCKS_SELDOM, /* Somewhere else in ntdll.dll, which may be a call that is not listed. */
    BLOCKS_OFTEN,  /* Such as a read, which may as well be copying. */
    BLOCKS_ALWAYS,
};

struct system_call {
    uint64_t vaddr;
    enum blocking blocking;
    enum capture_wait_kind kind;
};

struct system_calls {
    VEC(struct system_call) listed;
    uint64_t ntdll_vaddr;
};

/* Release `listed`. */
struct system_calls system_calls_list(void);
struct system_call system_calls_find(const struct system_calls *calls, const struct images *images,
                                     const struct snapshot *snapshot);
