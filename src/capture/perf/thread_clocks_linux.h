/* thread_clocks_linux.h: turns context switches into CAPTURE_CPU_TIME events.
 *
 * The switches show which threads ran, so that idle ones cost nothing, and how long a thread ran
 * before it vanished. They also count time that a hypervisor took, so the kernel's own account
 * is read for as long as there is one. A zeroed set is empty. */
#pragma once

#include "base/roster.h"
#include "capture/event.h"

struct thread_clocks {
    struct roster by_tid;
    struct id_map later_counts; /* By pid, its threads besides the first. */
    uint64_t last_report_ns;
};

void thread_clocks_switch(struct thread_clocks *clocks, const struct capture_event *event,
                          uint32_t cpu, bool is_running);
/* Where the thread keeps the rest of its sampling period while it is off the CPU; 0 at first. */
uint64_t *thread_clocks_period_left(struct thread_clocks *clocks,
                                    const struct capture_event *event);
/* Call before passing the event on. */
void thread_clocks_observe(struct thread_clocks *clocks, const struct capture_event *event,
                           const struct capture_sink *sink);
/* Call after each drain. */
void thread_clocks_report(struct thread_clocks *clocks, uint64_t now_ns,
                          const struct capture_sink *sink);
/* Gives the final event of every thread that is left. */
void thread_clocks_finish(struct thread_clocks *clocks, uint64_t now_ns,
                          const struct capture_sink *sink);
void thread_clocks_release(struct thread_clocks *clocks);
