/* small_rows.h: decides which rows are too small to show, and tells the reader. */
#pragma once

#include "query/query.h"

struct small_rows {
    uint64_t least_ns; /* A row with less is left out. */
    uint64_t count;    /* Of those left out so far. */
};

/* `largest_ns` is the time of the largest row, which lowers the default for a flat profile. */
struct small_rows small_rows_for(const struct query *query, const struct report *report,
                                 uint64_t largest_ns);

/* Counts the row if it is too small. */
static inline bool small_rows_drop(struct small_rows *small, uint64_t time_ns)
{
    small->count += time_ns < small->least_ns;
    return time_ns < small->least_ns;
}

void small_rows_note(const struct small_rows *small, struct report *report);
