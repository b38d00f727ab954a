/* target_linux.h: what Linux collectors need of a target. */
#pragma once

#include "capture/target.h"

/* Becomes readable when target_poll() has something to do. */
int target_descriptor(const struct target *target);

/* Lets a process trace the command, which has yet to start, although it is not its ancestor. */
void target_admit_tracer(const struct target *target, uint32_t tracer_pid);
