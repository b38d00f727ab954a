/* sampler_windows.h: what one tick does for one thread: decides whether to stop it, and turns what
 * it finds into a weighed sample or a wait. Threads: no locking. */
#pragma once

#include "capture/windows/backlog_windows.h"
#include "capture/windows/cpu_clock_windows.h"
#include "capture/windows/system_calls_windows.h"

struct sampler {
    uint64_t period_ns;
    bool wants_waits;
    struct guard *guard;
    struct cpu_clock clock;
    struct system_calls calls;
    struct backlog backlog;
    uint64_t lost_count, lost_since_ns; /* Of samples for which the backlog had no room. */
    struct snapshot snapshot;
};

struct sampled_thread {
    struct watched_thread watched;
    uint32_t pid;
    uint64_t reading;           /* Of its CPU clock. */
    uint64_t moved_ns;          /* When that last changed. */
    uint64_t worked_in_call_ns; /* When its clock last moved between two looks in blocking calls. */
    uint64_t unreported_ns;     /* CPU time since its last CAPTURE_CPU_TIME. */
    int64_t unweighed_ns;       /* CPU time that no sample stands for yet. */
    uint64_t visited_ns;        /* Its last tick that counted. */
    uint64_t place;             /* A hash of its last snapshot. */
    enum blocking blocking;     /* There. */
    uint64_t blocked_since_ns, next_look_ns; /* 0 unless it is blocked. */
    bool is_disturbed;                       /* The last tick stopped it. */
};

/* CPU time from before the call is left out, unless the thread is new. */
void sampler_adopt(struct sampler *sampler, struct sampled_thread *thread, bool is_new);
/* False if the thread could not be stopped, as when it has ended. */
bool sampler_visit(struct sampler *sampler, struct sampled_thread *thread, struct images *images);
/* Emits its CPU time since the last call, if there is any. */
void sampler_report(struct sampler *sampler, struct sampled_thread *thread, bool is_final);
