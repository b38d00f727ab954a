#include "profile/job_clock.h"

#include "base/interner.h"
#include "base/memory.h"

/* What is added to a host's monotonic time to give its wall time, modulo 2^64. */
static uint64_t wall_offset_ns(const struct profile_part *part)
{
    const struct anchor_row *anchors = store_reader_rows(part->reader, TABLE_ANCHORS);
    const struct anchor_row *first =
        &anchors[MIN(store_reader_count(part->reader, TABLE_ANCHORS), 1)];
    return first->wall_ns - first->time_ns;
}

void job_clock_align(struct profile_part *parts, size_t count)
{
    CLEANUP(interner_release) struct interner jobs = {0};
    CLEANUP(memory_cleanup) uint64_t *first_wall_ns = memory_alloc(count + 1, sizeof(uint64_t));
    for (struct profile_part *part = parts; part < parts + count; part++) {
        uint64_t *first_ns = &first_wall_ns[interner_add_string(&jobs, profile_part_job(part))];
        uint64_t wall_ns = part->start_ns + wall_offset_ns(part);
        if (part->start_ns && (!*first_ns || wall_ns < *first_ns))
            *first_ns = wall_ns;
    }
    for (struct profile_part *part = parts; part < parts + count; part++) {
        uint64_t first_ns = first_wall_ns[interner_add_string(&jobs, profile_part_job(part))];
        if (*profile_part_job(part))
            part->start_ns -= MIN(part->start_ns + wall_offset_ns(part) - first_ns, part->start_ns);
    }
}
