/* one_cpu.h: makes a thread, and those that it starts, take turns on a CPU. Needs _GNU_SOURCE. */
#pragma once

#include <sched.h>

static inline void keep_to_one_cpu(void)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
}
