/* inlined.h: hot code that exists only inside its callers. */
#pragma once

#include "../workload.h"

static inline __attribute__((always_inline)) void from_header(unsigned long step_count)
{
    SPIN(step_count); /* header spin */
}
