/* page_limit.h: bounds the memory that the pages of binaries and debug files take. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

#include "base/os_thread.h"

/* Call now and then while files are read at a slow pace. */
void page_limit_apply(void);

/* Applies it often, on a thread of its own, for work that reads much. A zeroed one is stopped. */
struct page_limit {
    struct os_thread *thread;
    atomic_bool must_stop;
};

/* Does nothing unless the files that are open by now could pass the limit. */
void page_limit_start(struct page_limit *limit);
void page_limit_stop(struct page_limit *limit);
