/* listing.h: the rows of a view that may have millions. It sorts and limits them as the query asks,
 * and holds only those that can still be shown. */
#pragma once

#include "query/query.h"

struct listing {
    const struct query *query;
    struct report *report;
    struct report_order order;
    uint64_t limit;
    struct cell *cells;     /* Fill these, and call listing_add(). */
    struct cell last_place; /* A row that comes after it cannot be shown. */
    bool has_last_place;
    size_t made_count; /* Rows past the report's count keep their cells for the next ones. */
    uint64_t offered_count;
};

/* Call it once the report has its columns. `order` is as for --sort, and holds unless that is
 * given. A reader who gave no --limit gets `reading_limit` rows. */
struct error *listing_start(const struct query *query, const char *order, uint64_t reading_limit,
                            struct report *report, struct listing *out);
/* Copies listing->cells, and empties them. Gives the new row, or NULL if it cannot be shown. */
struct report_row *listing_add(struct listing *listing);
void listing_finish(struct listing *listing);

enum {
    LISTING_READING_LIMIT = 1000
};
