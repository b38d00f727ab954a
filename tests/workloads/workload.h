/* workload.h: what test programs share. They print what they measure as lines of "NAME NUMBER". */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* Keeps a function's own name and frame, which cloning or merging would take. */
#ifdef __clang__
#define KEEP __attribute__((noinline, unused))
#else
#define KEEP __attribute__((noipa, unused))
#endif

/* After a call, keeps it from becoming a jump. */
#define BARRIER() __asm__ volatile("" ::: "memory")

/* About a nanosecond a step. A macro, so that the time stays on the line that uses it. */
#define SPIN(step_count)                                                    \
    for (unsigned long spun_ = 1, left_ = (step_count); left_ > 0; left_--) \
    __asm__ volatile("imul %0, %0" : "+r"(spun_))

/* Spins in the current function for that much of the thread's CPU time. */
#define BURN(seconds)                                                              \
    for (double until_ = thread_seconds() + (seconds); thread_seconds() < until_;) \
    SPIN(500000)

KEEP static double clock_seconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

#define thread_seconds() clock_seconds(CLOCK_THREAD_CPUTIME_ID)
#define wall_seconds() clock_seconds(CLOCK_MONOTONIC)

/* In main(): calls the function if the first argument names it. */
#define SCENARIO(name)                           \
    if (argc > 1 && strcmp(argv[1], #name) == 0) \
    name()
