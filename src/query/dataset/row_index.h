/* row_index.h: finds the rows of a table that have some id in one column. It knows which chunks
 * hold each run of neighbouring ids, and keeps the latest of those chunks in memory, sorted. Ids
 * that were given out together are stored together, so a join mostly finds its chunk there.
 * Threads: no locking. */
#pragma once

#include "query/dataset/table.h"

struct keyed_row {
    uint64_t key;
    size_t row;
};

struct sorted_chunk {
    struct data_chunk chunk;
    VEC(struct keyed_row) keys; /* Of the rows that have one. */
    size_t number;
    uint64_t last_use;
    unsigned holder_count;
};

/* The dataset owns it. It reads nothing until it is first asked for a link. */
struct row_index *row_index_of(struct dataset *data, const struct data_table *table, size_t column);
void row_index_destroy(struct row_index *index);

/* False at the first call alone: one search costs less as a scan than the index would. */
bool row_index_pays(struct row_index *index);
/* A link stands for one chunk that may hold the key. The chunks come in order, and 0 is the end. */
uint32_t row_index_first_link(struct row_index *index, uint64_t key);
/* The link's chunk, which stays in memory until it is let go. Moves the link on. */
struct sorted_chunk *row_index_hold(struct row_index *index, uint32_t *link);

static inline void row_index_let_go(struct sorted_chunk *chunk)
{
    if (chunk)
        chunk->holder_count--;
}
