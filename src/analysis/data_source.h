/* data_source.h: where a sampled access found its data. */
#pragma once

#include <stdint.h>

#include "base/arena.h"

/* Such as "L1", "L1 miss", "remote RAM" or "L3 HITM", for Linux's perf_mem_data_src. NULL if it
 * does not say. */
const char *data_source_level(uint64_t source, struct arena *arena);
