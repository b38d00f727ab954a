/* page_trail.h: gives back the pages of a mapped result as it is read. A pass over the blocks of
 * one table touches pages all through the file, and would otherwise keep most of it in memory.
 * Threads: any. */
#pragma once

#include <stdatomic.h>

#include "base/os_file.h"

/* Set `mapping`, and leave the rest zeroed. */
struct page_trail {
    const struct os_mapping *mapping;
    _Atomic uint64_t region;
    _Atomic uint32_t step_count;
};

/* Call before reading at that offset. Accepts NULL. */
void page_trail_note(struct page_trail *trail, uint64_t file_offset);
