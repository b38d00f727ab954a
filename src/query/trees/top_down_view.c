/* top_down_view.c: the call tree, from each thread's entry. */
#include "query/trees/tree_rows.h"
#include "query/view.h"

static const struct column columns[] = {
    {"depth", "Depth", STYLE_NUMBER, COLUMN_DATA_ONLY, "0 for the outermost frame"},
    {"KEY...", NULL, STYLE_TEXT, COLUMN_GROUP_KEYS, NULL},
    {"self_s", "Self", STYLE_SHARE, COLUMN_BLANK_ZERO, "CPU time in this frame itself"},
    {"total_s", "Total", STYLE_SHARE, COLUMN_BAR, "CPU time in this frame and its callees"},
    {0},
};

static struct error *run(const struct profile *profile, const struct query *query,
                         struct report *report)
{
    CLEANUP(tree_rows_release) struct tree_rows rows = {0};
    TRY(tree_rows_start(profile, query, false, report, &rows));
    tree_rows_add(&rows, branches_expand_down, rows.tree.nodes.items, report);
    return NULL;
}

const struct view top_down_view = {
    .name = "top-down",
    .summary = "The call tree, from main down to what it calls",
    .default_keys = "function,module",
    .columns = columns,
    .sorts_itself = true,
    .counts = {"self_s", "total_s", NULL},
    .run = run,
};
