/* page_limit.h: bounds the memory that the pages of binaries and debug files take. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/os_thread.h"
#include "base/units.h"

#define PAGE_LIMIT_USUAL_BYTES (80 * MIB)

/* Applies a limit often, on a thread of its own, for work that reads much. Set `limit_bytes`, and
 * leave the rest zeroed. */
struct page_limit {
    uint64_t limit_bytes;
    struct os_thread *thread;
    atomic_bool must_stop;
};

/* Does nothing unless the files that are open by now could pass the limit. */
void page_limit_start(struct page_limit *limit);
void page_limit_stop(struct page_limit *limit);
