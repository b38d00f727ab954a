/* target_linux.h: what Linux collectors need of a target. */
#pragma once

#include "capture/target.h"

/* Becomes readable when target_poll() has something to do. */
int target_descriptor(const struct target *target);
