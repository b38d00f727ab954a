/* row_layout.h: the columns that say what a row stands for. The groupings come before a sheet's
 * numbers, and their details after them. */
#pragma once

#include "base/interner.h"
#include "cli/vtune/groupings.h"
#include "profile/profile.h"

struct function_facts {
    const char *parameters; /* NULL where overloads share the name. */
    const char *file;
    uint64_t start;
};

struct row_layout {
    VEC(struct vtune_grouping) keys, details;
    const char *group_by; /* Our keys for both. */
    struct arena *arena;

    /* Set where rows are functions of one result: the details then tell of each. */
    const struct profile *profile;
    struct interner function_names;
    VEC(struct function_facts) facts;
};

/* `list` is as -group-by takes it. `profile` may be NULL. Release `out` also after a failure. */
struct error *row_layout_make(const char *list, const struct profile *profile, struct arena *arena,
                              struct row_layout *out);
void row_layout_release(struct row_layout *layout);
bool row_layout_has_key(const struct row_layout *layout, const char *key);

void row_layout_add_keys(const struct row_layout *layout, struct report *sheet);
/* These must be the sheet's last columns. */
void row_layout_add_details(const struct row_layout *layout, struct report *sheet);

/* Fills both kinds of cell in a sheet's row, from a row of one of our reports, or else as unknown.
 */
void row_layout_fill(const struct row_layout *layout, const struct report *from,
                     const struct report_row *row, const struct report *sheet, struct cell *cells);
/* Appends a text that tells the row from those of other groups. */
void row_layout_identify(const struct row_layout *layout, const struct report *from,
                         const struct report_row *row, struct text *out);
