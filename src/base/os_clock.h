/* os_clock.h: the clocks. Every time in a result is on the monotonic one. */
#pragma once

#include <stdint.h>

uint64_t os_clock_monotonic_ns(void);
/* Since 1970, in UTC. */
uint64_t os_clock_wall_ns(void);
