/* annotation_list.h: what the views with one row for each annotation share. */
#pragma once

#include "query/annotations/annotation_scan.h"
#include "query/listing.h"

enum {
    LIST_KEY_LIMIT = 8
};

/* A column that has a key's name is filled by that key. */
struct annotation_list {
    struct annotation_scan scan;
    struct listing listing;
    struct key_use uses[LIST_KEY_LIMIT];
    size_t columns[LIST_KEY_LIMIT], key_count;
};

struct annotation_list_plan {
    enum table table;
    unsigned scan_options;
    const char *order; /* As for --sort. */
    uint64_t reading_limit;
};

/* Call it once the report has its columns. Release `out` also after a failure. */
struct error *annotation_list_start(const struct profile *profile, const struct query *query,
                                    struct annotation_list_plan plan, struct report *report,
                                    struct annotation_list *out);
/* Moves the scan on, and gives the cells to finish before listing_add(). At the end it finishes the
 * report, and gives NULL. */
struct cell *annotation_list_next(struct annotation_list *list);
/* Its two halves, for those who move the scan themselves. */
struct cell *annotation_list_fill(struct annotation_list *list);
void annotation_list_finish(struct annotation_list *list);
void annotation_list_release(struct annotation_list *list);
