/* job_clock.h: puts the parts of a job on one time axis, which starts with its first rank. */
#pragma once

#include "profile/profile.h"

/* Moves each part's `start_ns` back to that moment. Ranks are matched by the wall clock, which
 * is exact within a host. Other parts each start at 0. */
void job_clock_align(struct profile_part *parts, size_t count);

/* The tag of the part's job, or "". */
static inline const char *profile_part_job(const struct profile_part *part)
{
    return store_reader_property(part->reader, PROPERTY_JOB);
}

static inline uint32_t profile_part_rank(const struct profile_part *part)
{
    return (uint32_t)store_reader_statistic(part->reader, STATISTIC_RANK);
}
