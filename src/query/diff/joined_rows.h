/* joined_rows.h: one view of every run, with the rows that mean the same joined. */
#pragma once

#include "analysis/significance.h"
#include "base/interner.h"
#include "query/diff/runs.h"

struct joined_row {
    uint32_t parent; /* In a tree. It comes before its children. */
    uint32_t depth;
    struct cell *keys;
    struct observations sides[SIDE_COUNT];
    double latest_ns; /* In the run that is being added. */
};

struct joined_rows {
    VEC(struct column) keys;
    VEC(struct joined_row) list; /* By id. Row 0 is the total. */
    struct interner ids;
    bool is_tree;
    const char *unit; /* The event that the rows count; NULL for time. */
};

/* The query's view must be one that can be compared. Texts and warnings go into the report. Release
 * `out` also after a failure. */
struct error *joined_rows_make(const struct runs *runs, const struct query *query,
                               struct report *report, struct joined_rows *out);
void joined_rows_release(struct joined_rows *rows);

/* The views that can be compared, in turn, and then NULL. */
const struct view *joined_rows_view(size_t index);
