#include "query/trees/tree_index.h"

#include <stdlib.h>

#include "base/memory.h"
#include "query/events/count_columns.h"
#include "query/trees/neighbour_tree.h"
#include "query/view.h"

void tree_index_add_measure(struct tree_index *index, struct column column, uint64_t *selves)
{
    size_t count = index->tree.nodes.count, first_used = 0, place = index->report->columns.count;
    VEC_PUSH(&index->report->columns, column); /* An order stays valid when a filter empties it. */
    while (first_used < count && !selves[first_used])
        first_used++;
    if (first_used == count || index->measures.count == TREE_MEASURE_LIMIT) {
        free(selves);
        return;
    }
    uint64_t *totals = memory_alloc(count, sizeof *totals);
    for (size_t id = count - 1; id > 0; id--) {
        totals[id] += selves[id];
        totals[index->tree.nodes.items[id].parent] += totals[id];
    }
    VEC_PUSH(&index->measures, (struct tree_measure){place, selves, totals});
}

static void add_class(struct tree_index *index, enum time_class time_class, struct column column)
{
    uint64_t *selves_ns = memory_alloc(index->tree.nodes.count, sizeof *selves_ns);
    for (size_t i = 0; i < index->selection.bundles.count; i++) {
        const struct bundle *bundle = &index->selection.bundles.items[i];
        if (bundle->time_class == time_class)
            selves_ns[index->tree.leaves[i]] += bundle->time_ns;
    }
    tree_index_add_measure(index, column, selves_ns);
}

static uint64_t *sum_event(const struct tree_index *index, const struct event_list *list,
                           size_t place)
{
    uint64_t *selves = memory_alloc(index->tree.nodes.count, sizeof *selves);
    for (size_t i = 0; i < index->selection.bundles.count; i++) {
        const struct bundle *bundle = &index->selection.bundles.items[i];
        if (list->places[bundle->event] == place && bundle->table == TABLE_SAMPLES)
            selves[index->tree.leaves[i]] +=
                event_scale(bundle->weight, list->scales[bundle->event]);
    }
    return selves;
}

static void add_events(struct tree_index *index)
{
    struct event_list list = event_list_of(index->profile, &index->report->arena);
    const char *unit = index->selection.unit;
    for (size_t place = 0; place < list.count; place++) {
        const struct listed_event *event = &list.events[place];
        if (count_columns_show(&list, place) && !(unit && strcmp(unit, event->name) == 0))
            tree_index_add_measure(index, count_column(event, false, index->report),
                                   sum_event(index, &list, place));
    }
    event_list_warn(&list, index->report);
}

static void add_measures(struct tree_index *index)
{
    add_events(index);
    if (index->selection.unit)
        return;
    add_class(index, TIME_SPIN, (struct column){"spin_s", "Spin", STYLE_SHARE, 0, "Busy waiting"});
    add_class(index, TIME_OVERHEAD,
              (struct column){"overhead_s", "Overhead", STYLE_SHARE, 0,
                              "Scheduling work, in a threading library"});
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
    if (measure_time(&index->query) == QUERY_TIME_WAIT) /* No event happens in a wait. */
        index->query.event = NULL;
    index->query.weighing = WEIGH_CHOSEN_EVENT;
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
    add_measures(index);
    *out = TAKE(index);
    return NULL;
}

void tree_index_destroy(struct tree_index *index)
{
    if (!index)
        return;
    VEC_EACH(measure, &index->measures) {
        free(measure->selves);
        free(measure->totals);
    }
    vec_release(&index->measures);
    recursions_release(&index->recursions);
    call_tree_release(&index->tree);
    selection_release(&index->selection);
    grouping_release(&index->grouping);
    report_destroy(index->report);
    query_release(&index->query);
    free(index);
}
