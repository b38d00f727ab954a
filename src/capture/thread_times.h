/* thread_times.h: the system's totals for a thread. */
#pragma once

#include <stdint.h>

struct thread_times {
    uint64_t cpu_ns, system_ns;
    uint64_t ready_ns; /* Spent waiting for a CPU; 0 if unknown. */
};
