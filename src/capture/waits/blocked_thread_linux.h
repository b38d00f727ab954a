/* blocked_thread_linux.h: one look at a thread that is off its CPU, without stopping it. */
#pragma once

#include "base/text.h"
#include "capture/event.h"

/* A zeroed one is ready for use, and may be used again. */
struct blocked_thread {
    uint64_t asked_ns, answered_ns; /* It was blocked at some moment between these. */
    uint64_t signature;             /* Equal for waits that look alike. */
    struct capture_wait wait;       /* Without its pointers. */
    struct capture_sample sample;   /* Without its stack. */
    struct text stack, file;
    bool may_be_mutex;
    bool names_owner_in_word;
    uint32_t joined_id; /* What may be a thread's id, as the process knows it. */
};

/* False if the thread is running, ready or gone, or may not be looked at. */
bool blocked_thread_look(uint32_t pid, uint32_t tid, struct blocked_thread *out);
void blocked_thread_release(struct blocked_thread *thread);

/* Reads what may be a glibc mutex. Its `tid` is as the process knows it, and may be no thread's. */
struct capture_holder blocked_thread_read_mutex(uint32_t tid, uint64_t vaddr,
                                                bool names_owner_in_word);
