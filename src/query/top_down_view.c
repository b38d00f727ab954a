/* top_down_view.c: the call tree, from each thread's entry. */
#include "query/tree_rows.h"
#include "query/view.h"

static const struct column columns[] = {
    {"depth", "Depth", STYLE_NUMBER, COLUMN_DATA_ONLY, "0 for the outermost frame"},
    {"KEY...", NULL, STYLE_TEXT, COLUMN_GROUP_KEYS, NULL},
    {"self_s", "Self", STYLE_SHARE, COLUMN_BLANK_ZERO, "CPU time in this frame itself"},
    {"total_s", "Total", STYLE_SHARE, COLUMN_BAR, "CPU time in this frame and its callees"},
    {0},
};

static void add_children(const struct call_node *nodes, size_t parent, struct branches *out)
{
    for (uint32_t id = nodes[parent].first_child; id; id = nodes[id].next_sibling)
        VEC_PUSH(&out->list, (struct branch){
                                 .context = nodes[id].context,
                                 .label = nodes[id].label,
                                 .forms = nodes[id].forms,
                                 .self_ns = nodes[id].self_ns,
                                 .total_ns = nodes[id].total_ns,
                                 .first = id,
                             });
}

static void expand(void *context, const struct branch *parent, struct branches *out)
{
    const struct call_node *nodes = context;
    if (parent) {
        add_children(nodes, parent->first, out);
        return;
    }
    for (uint32_t root = nodes[0].first_child; root; root = nodes[root].next_sibling)
        add_children(nodes, root, out);
}

static struct error *run(const struct profile *profile, const struct query *query,
                         struct report *report)
{
    CLEANUP(tree_rows_release) struct tree_rows rows = {0};
    TRY(tree_rows_start(profile, query, false, report, &rows));
    tree_rows_add(&rows, expand, rows.tree.nodes.items, report);
    return NULL;
}

const struct view top_down_view = {
    .name = "top-down",
    .summary = "The call tree, from main down to what it calls",
    .default_keys = "function,module",
    .columns = columns,
    .sorts_itself = true,
    .run = run,
};
