/* small_rows.h: decides which rows are too small to show, and tells the reader. */
#pragma once

#include "query/query.h"

struct small_rows {
    uint64_t least_ns; /* A row with less is left out. */
    uint64_t count;    /* Of those left out so far. */
};

enum {
    /* The default lets smaller rows through for a flat profile, but only to fill this many. */
    SMALL_ROWS_PAGE_COUNT = 40
};

/* The times of the largest top-level rows, in falling order. A zeroed one is empty. */
struct largest_rows {
    uint64_t times_ns[SMALL_ROWS_PAGE_COUNT];
};

void largest_rows_add(struct largest_rows *largest, uint64_t time_ns);

/* For a view that knows itself what is small: as if every row had that time. */
struct largest_rows small_rows_below(uint64_t time_ns);

struct small_rows small_rows_for(const struct query *query, const struct report *report,
                                 const struct largest_rows *largest);

/* Counts the row if it is too small. */
static inline bool small_rows_drop(struct small_rows *small, uint64_t time_ns)
{
    small->count += time_ns < small->least_ns;
    return time_ns < small->least_ns;
}

void small_rows_note(const struct small_rows *small, struct report *report);

/* How many rows at the head of a flat list are shown however small they are. */
size_t small_rows_always_shown(const struct query *query);

/* All of the above, for a flat list whose rows have their times in that column. */
void small_rows_drop_from(const struct query *query, size_t column, struct report *report);
