#include "store/page_trail.h"

#include "base/units.h"

/* The most that one fault maps. */
#define REGION_BYTES (2 * MIB)

enum {
    STEP_LIMIT = 8
};

void page_trail_note(struct page_trail *trail, uint64_t file_offset)
{
    size_t size_bytes = trail ? os_mapping_bytes(trail->mapping).size_bytes : 0;
    uint64_t region = file_offset / REGION_BYTES;
    /* Threads that share a pass are a few blocks apart, and a step back is no new ground. */
    if (size_bytes <= STEP_LIMIT * REGION_BYTES || region == trail->region ||
        region + 1 == trail->region)
        return;
    trail->region = region;
    if (++trail->step_count % STEP_LIMIT == 0)
        os_mapping_let_go(trail->mapping, 0, size_bytes);
}
