#include "query/trees/call_graph.h"

#include "base/memory.h"
#include "query/trees/call_tree.h"
#include "query/view.h"

static int compare_functions(const void *left, const void *right)
{
    const struct graph_function *a = left, *b = right;
    return COMPARE(b->time.total_ns, a->time.total_ns);
}

static int compare_callees(const void *left, const void *right)
{
    const struct graph_call *a = left, *b = right;
    return a->callee != b->callee ? COMPARE(a->callee, b->callee)
                                  : COMPARE(b->time.total_ns, a->time.total_ns);
}

static int compare_callers(const void *left, const void *right)
{
    const struct graph_call *a = left, *b = right;
    return a->caller != b->caller ? COMPARE(a->caller, b->caller)
                                  : COMPARE(b->time.total_ns, a->time.total_ns);
}

static void add_functions(const struct call_tree *tree, const struct grouping *grouping,
                          const uint32_t *groups, size_t count, struct call_graph *out)
{
    CLEANUP(memory_cleanup) uint64_t *totals_ns = call_tree_count_once(tree, groups, count);
    VEC_EXTEND(&out->functions, count);
    for (size_t id = 1; id < tree->nodes.count; id++) {
        if (!groups[id])
            continue;
        const struct call_node *node = &tree->nodes.items[id];
        struct graph_function *function = &out->functions.items[groups[id] - 1];
        uint32_t values[GROUPING_KEY_LIMIT];
        grouping_values(grouping, node->context, node->label, values);
        function->name = key_use_cell(grouping->uses, values[0]).text;
        function->group = groups[id];
        function->time.self_ns += node->self_ns;
        function->time.total_ns += totals_ns[id];
    }
    VEC_SORT(&out->functions, compare_functions);
}

static void add_calls(const struct call_tree *tree, const uint32_t *groups, struct call_graph *out)
{
    CLEANUP(memory_cleanup)
    uint32_t *places = memory_alloc(out->functions.count + 1, sizeof *places);
    for (uint32_t place = 0; place < out->functions.count; place++)
        places[out->functions.items[place].group] = place;

    CLEANUP(id_map_release) struct id_map pairs = {0};
    CLEANUP(memory_cleanup) uint32_t *calls = memory_alloc(tree->nodes.count, sizeof *calls);
    for (size_t id = 1; id < tree->nodes.count; id++) {
        uint32_t caller = groups[tree->nodes.items[id].parent];
        if (!caller)
            continue;
        calls[id] = id_map_intern(&pairs, id_map_pair(caller, groups[id]));
        if (calls[id] > out->calls.count)
            VEC_PUSH(&out->calls, (struct graph_call){places[caller], places[groups[id]], {0}});
    }
    CLEANUP(memory_cleanup) uint64_t *totals_ns = call_tree_count_once(tree, calls, pairs.count);
    for (size_t id = 1; id < tree->nodes.count; id++) {
        if (!calls[id])
            continue;
        out->calls.items[calls[id] - 1].time.self_ns += tree->nodes.items[id].self_ns;
        out->calls.items[calls[id] - 1].time.total_ns += totals_ns[id];
    }
    VEC_SORT(&out->calls, compare_callees);
    out->by_caller = memory_alloc(out->calls.count, sizeof *out->by_caller);
    for (size_t i = 0; i < out->calls.count; i++)
        out->by_caller[i] = out->calls.items[i];
    vec_sort(out->by_caller, out->calls.count, sizeof *out->by_caller, compare_callers);
}

struct error *call_graph_make(const struct profile *profile, const struct query *query,
                              struct report *report, struct call_graph *out)
{
    struct query asked = *query;
    asked.view = &hotspots_view;
    asked.group_by = "function,module";
    CLEANUP(grouping_release) struct grouping grouping = {0};
    CLEANUP(selection_release) struct selection selection = {0};
    TRY(query_prepare(profile, &asked, report, &profile));
    TRY(grouping_start(profile, &asked, NULL, report, &grouping));
    TRY(selection_make(profile, &asked, &grouping, report, &selection));
    out->whole_ns = selection.time_ns;

    CLEANUP(call_tree_release) struct call_tree tree = {0};
    call_tree_build(&selection, call_labeller_of(&grouping), &tree);
    size_t count = 0;
    CLEANUP(memory_cleanup) uint32_t *groups = call_tree_group(&tree, &count);
    add_functions(&tree, &grouping, groups, count, out);
    add_calls(&tree, groups, out);
    return NULL;
}

void call_graph_release(struct call_graph *graph)
{
    vec_release(&graph->functions);
    vec_release(&graph->calls);
    memory_cleanup(&graph->by_caller);
}
