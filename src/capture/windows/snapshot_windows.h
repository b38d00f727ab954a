/* snapshot_windows.h: suspends a thread, copies its registers and stack, and resumes it. */
#pragma once

#include "capture/windows/guard_windows.h"
#include "capture/windows/images_windows.h"

enum {
    SNAPSHOT_STACK_BYTES = 128 * 1024
};

struct watched_thread {
    HANDLE handle;
    uint32_t tid;
    uint64_t teb_vaddr; /* 0 until it is first needed. */
};

struct snapshot {
    uint64_t time_ns;
    struct capture_sample sample;
    uint64_t native_pc_vaddr; /* A 32-bit thread makes its system calls through 64-bit code. */
    bool is_in_native_code;
    uint8_t stack[SNAPSHOT_STACK_BYTES];
};

/* Also refreshes the images of its process. False if the thread has ended, or is ending. */
bool snapshot_take(struct guard *guard, struct watched_thread *thread, struct images *images,
                   struct snapshot *out);
