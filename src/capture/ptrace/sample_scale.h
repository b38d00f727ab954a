/* sample_scale.h: weighs the samples of a thread that is looked at by the wall clock.
 *
 * A look that finds the thread running stands for the time since the look before. Giving a sample
 * all CPU time since the last sample would be biased: a short burst that follows a long one is
 * mostly missed, and its time would go to the long one. So the thread's own account only corrects
 * the weights, slowly enough that the correction does not depend on the code that it meets. */
#pragma once

#include "capture/event.h"
#include "capture/thread_times.h"

struct sample_scale {
    uint64_t period_ns;
    uint64_t looked_ns;
    struct thread_times looked;
    /* These three count from the thread's birth, as its totals do. */
    uint64_t weighed_ns, kernel_ns, forgone_ns;
    /* Threads that queue for CPUs are found running more often than their time warrants. The
     * surplus of samples, in periods, and the weight of those left out to curb it. */
    uint64_t surplus_ns, carried_ns;
    uint64_t reported_cpu_ns, reported_system_ns;
};

/* What the thread used before is not ours to weigh. */
struct sample_scale sample_scale_start(uint64_t period_ns, uint64_t now_ns,
                                       const struct thread_times *times);

/* For a look that gave no sample, and for the moment when a sampled thread goes on. */
void sample_scale_pass(struct sample_scale *scale, uint64_t now_ns,
                       const struct thread_times *times);
/* The weight of a sample in user code, or 0 if it is to be left out. */
uint64_t sample_scale_weigh(struct sample_scale *scale, uint64_t now_ns,
                            const struct thread_times *times);
/* Whether a thread that stopped on its way out of the kernel was more likely in the user code
 * that led there. A stop takes microseconds to arrive, so code that calls or faults that often is
 * never caught outside. */
bool sample_scale_doubts_kernel(const struct sample_scale *scale, uint64_t now_ns,
                                const struct thread_times *times, bool is_in_call);
/* For a thread that was found in the kernel. Gives the number of periods that this stands for. */
uint64_t sample_scale_count_kernel(struct sample_scale *scale, uint64_t now_ns,
                                   const struct thread_times *times, bool is_in_call);

/* What the thread used since the last report. False if that is too little to be worth an event. */
bool sample_scale_report(struct sample_scale *scale, const struct thread_times *times,
                         bool is_final, struct capture_cpu_time *out);
