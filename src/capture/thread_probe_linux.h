/* thread_probe_linux.h: reads a thread's state and times from /proc, often and without stopping it.
 * Only its stat file is needed; where there is no schedstat, as in gVisor, times are coarse. */
#pragma once

#include <stdbool.h>

#include "capture/thread_times.h"

enum {
    THREAD_NAME_BYTES = 16
};

struct thread_reading {
    /* From thread_probe_read_times(), but for the system time. */
    struct thread_times times;
    uint64_t turn_count; /* How often it was given a CPU; 0 if unknown. */

    /* From thread_probe_read_state(). */
    char state; /* As ps shows it. */
    char name[THREAD_NAME_BYTES];
    uint32_t cpu;
    uint64_t fault_count, mapped_bytes;
    uint64_t first_stack_vaddr; /* Where the process's first stack began. */
    uint64_t layout;            /* An exec changes it. */
    bool hides_layout;
};

struct thread_probe {
    uint32_t pid, tid;
    int descriptor_limit; /* A file stays open only if its descriptor is below this. */
    int stat, schedstat;
    bool lacks_schedstat;
};

struct thread_probe thread_probe_open(uint32_t pid, uint32_t tid, int descriptor_limit);
void thread_probe_close(struct thread_probe *probe);

/* The cheaper reading. Its times are exact while the thread has no CPU, and else lag by up to a
 * scheduler tick. False if the thread has surely not run since `reading` was last updated. */
bool thread_probe_read_times(struct thread_probe *probe, struct thread_reading *reading);
/* False if the thread is gone. */
bool thread_probe_read_state(struct thread_probe *probe, struct thread_reading *reading);
