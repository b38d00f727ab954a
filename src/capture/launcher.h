/* launcher.h: what the launcher of a parallel job says about this process. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/text.h"

struct launch {
    const char *launcher; /* NULL if this process is no rank. */
    uint32_t rank;
    uint32_t rank_count, local_count; /* In the job, and on this machine; 0 if not known. */
    /* The same in all ranks of one launch and, as far as the launcher shows it, in no other. */
    struct text identity;
};

struct launch launcher_read(void);
void launch_release(struct launch *launch);
