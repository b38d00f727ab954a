/* id_ranges.h: the lowest and highest instance id in each block of the annotation tables, so that
 * a search for one id reads few blocks. A block's range is learnt when it is first read,
 * unless it is set before.
 * Threads: any number may share one. */
#pragma once

#include "profile/profile.h"

struct id_ranges {
    struct id_range *by_table[TABLE_COUNT];
};

/* They live in the arena. */
struct id_ranges id_ranges_for(const struct profile *profile, struct arena *arena);
void id_ranges_set(const struct id_ranges *ranges, enum table table, size_t block, uint64_t lowest,
                   uint64_t highest);
/* Takes the rows that the scan has read from that block. */
void id_ranges_learn(const struct id_ranges *ranges, const struct profile_scan *scan, size_t block);

/* A walk over the rows that name an instance: its own, or its metadata or relations. Set the
 * scan's profile and table, and `ranges`. */
struct id_search {
    struct profile_scan scan;
    const struct id_ranges *ranges;
    uint64_t id;
    size_t block, next_row;
    size_t loaded_block; /* Plus one. Searches often follow each other in one block. */
};

/* `id` is from annotation_id(). */
void id_search_restart(struct id_search *search, uint64_t id);
/* NULL at the end. The row is valid until the next call. */
const void *id_search_next(struct id_search *search);
void id_search_release(struct id_search *search);
