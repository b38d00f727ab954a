/* bottom_up_view.c: each function with self time, and below it the chains of its callers. */
#include "query/trees/inversion.h"
#include "query/view.h"

static const struct column columns[] = {
    {"depth", "Depth", STYLE_NUMBER, COLUMN_DATA_ONLY, "0 for the innermost frame"},
    {"KEY...", NULL, STYLE_TEXT, COLUMN_GROUP_KEYS, NULL},
    {"self_s", "Self", STYLE_SHARE, COLUMN_BAR,
     "The top-level row's self time, as far as it came through these callers"},
    {"total_s", "Total", STYLE_SHARE, 0, "The same part of its total time"},
    {0},
};

static struct error *run(const struct profile *profile, const struct query *query,
                         struct report *report)
{
    CLEANUP(tree_rows_release) struct tree_rows rows = {0};
    TRY(tree_rows_start(profile, query, true, report, &rows));
    report->repeats_chains = true;
    CLEANUP(recursions_release) struct recursions recursions = recursions_of(&rows.tree);
    CLEANUP(inversion_release) struct inversion inversion = inversion_of(&rows.tree, &recursions);
    tree_rows_add(&rows, inversion_expand, &inversion, report);
    return NULL;
}

const struct view bottom_up_view = {
    .name = "bottom-up",
    .summary = "The hot functions, each with the chains of its callers",
    .default_keys = "function,module",
    .columns = columns,
    .sorts_itself = true,
    .counts = {"self_s", "total_s", NULL},
    .run = run,
};
