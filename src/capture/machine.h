/* machine.h: what this machine is. */
#pragma once

#include <stdint.h>

#include "base/arena.h"
#include "base/bytes.h"

struct machine {
    const char *host, *system, *cpu_model, *directory;
    uint32_t cpu_count;
};

/* The texts are in `arena`. */
struct machine machine_describe(struct arena *arena);

/* The CPU time that this process has used, with all its threads. */
uint64_t machine_own_cpu_ns(void);

/* The image of the vDSO that 64-bit processes have here. Empty if there is none. */
struct bytes machine_vdso(void);
/* How far the wall clock may be from true time, or 0 if it is not synchronised. */
uint64_t machine_clock_error_ns(void);
