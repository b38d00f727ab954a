/* libpfm_linux.h: the vendors' names for this CPU's events, from libpfm4. The library is loaded on
 * first use, as relocating its tables would slow every start. Threads: one. */
#pragma once

#include "base/error.h"
#include "capture/counters/plan.h"

struct libpfm_encoding {
    uint64_t config[COUNTER_CONFIG_COUNT];
    bool is_of_small_core; /* Of a hybrid CPU. */
};

/* Fails with ERROR_NOT_FOUND if the name is not known, or the library not installed. */
struct error *libpfm_encode(const char *name, struct libpfm_encoding *out);

/* Visits each event of the CPU's cores, as NAME or NAME.MASK. False without the library. */
bool libpfm_list(void (*visit)(void *context, const char *name, const char *help), void *context);
