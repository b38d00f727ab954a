#include "query/tree_index.h"

#include <stdlib.h>

#include "base/memory.h"
#include "query/neighbour_tree.h"
#include "query/view.h"

static void sum_classes(struct tree_index *index)
{
    size_t count = index->tree.nodes.count;
    index->self_classes_ns = memory_alloc(count, sizeof *index->self_classes_ns);
    index->total_classes_ns = memory_alloc(count, sizeof *index->total_classes_ns);
    bool has_any = false;
    for (size_t i = 0; i < index->selection.bundles.count; i++) {
        const struct bundle *bundle = &index->selection.bundles.items[i];
        if (bundle->time_class == TIME_EFFECTIVE)
            continue;
        index->self_classes_ns[index->tree.leaves[i]][bundle->time_class] += bundle->time_ns;
        has_any = true;
    }
    for (size_t id = count - 1; has_any && id > 0; id--) {
        uint64_t *totals_ns = index->total_classes_ns[id];
        for (size_t i = 0; i < TIME_CLASS_COUNT; i++) {
            totals_ns[i] += index->self_classes_ns[id][i];
            index->total_classes_ns[index->tree.nodes.items[id].parent][i] += totals_ns[i];
        }
    }
}

static struct error *build_tree(struct tree_index *index, enum tree_shape shape)
{
    struct call_labeller labeller = call_labeller_of(&index->grouping);
    if (shape == TREE_WHOLE) {
        call_tree_build(&index->selection, labeller, &index->tree);
        return NULL;
    }
    struct function_set subject;
    TRY(function_set_find(index->profile, index->query.function, &index->report->arena, &subject));
    neighbour_tree_build(&index->selection, labeller, &subject, shape == TREE_OF_CALLERS,
                         &index->tree);
    return NULL;
}

struct error *tree_index_create(const struct profile *profile, struct query *query,
                                enum tree_shape shape, bool counts_samples, struct tree_index **out)
{
    CLEANUP(tree_index_cleanup) struct tree_index *index = MEMORY_NEW(struct tree_index);
    index->query = *query;
    *query = (struct query){0};
    index->query.view = shape == TREE_WHOLE ? &top_down_view : &callers_view;
    if (!index->query.group_by)
        index->query.group_by = top_down_view.default_keys;
    index->counts_samples = counts_samples;
    index->report = report_create();
    TRY(query_prepare(profile, &index->query, index->report, &index->profile));
    TRY(grouping_start(index->profile, &index->query, "function", index->report, &index->grouping));
    grouping_add_columns(&index->grouping, top_down_view.columns, index->report);
    TRY(selection_make(index->profile, &index->query, &index->grouping, index->report,
                       &index->selection));
    if (counts_samples) {
        VEC_EACH(bundle, &index->selection.bundles)
            bundle->time_ns = bundle->sample_count;
        index->selection.time_ns = index->selection.sample_count;
    }
    TRY(build_tree(index, shape));
    index->recursions = recursions_of(&index->tree);
    sum_classes(index);
    *out = TAKE(index);
    return NULL;
}

void tree_index_destroy(struct tree_index *index)
{
    if (!index)
        return;
    free(index->self_classes_ns);
    free(index->total_classes_ns);
    recursions_release(&index->recursions);
    call_tree_release(&index->tree);
    selection_release(&index->selection);
    grouping_release(&index->grouping);
    report_destroy(index->report);
    query_release(&index->query);
    free(index);
}
