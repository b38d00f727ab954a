#include "query/events/flat_groups.h"

#include "base/memory.h"

static void group_bundles(struct flat_groups *flat)
{
    const struct selection *selection = &flat->selection;
    CLEANUP(interner_release) struct interner ids = {0};
    flat->group_of = memory_alloc(selection->bundles.count, sizeof *flat->group_of);
    for (size_t i = 0; i < selection->bundles.count; i++) {
        const struct bundle *bundle = &selection->bundles.items[i];
        struct frame frame = frame_at(selection->profile, bundle_site(selection->profile, bundle),
                                      !flat->query.folds_inlines);
        struct flat_group group = {0};
        grouping_values(&flat->grouping, bundle->context, grouping_label(&flat->grouping, &frame),
                        group.values);
        uint32_t id = interner_add(&ids, group.values, flat->key_count * sizeof *group.values);
        if (id > flat->groups.count)
            VEC_PUSH(&flat->groups, group);
        flat->groups.items[id - 1].forms |= frame.host ? FRAME_INLINED : FRAME_CALLED;
        flat->group_of[i] = id - 1;
    }
}

struct error *flat_groups_make(const struct profile *profile, const struct query *query,
                               const char *key_list, const char *inner_key, struct report *report,
                               struct flat_groups *out)
{
    *out = (struct flat_groups){*query, .list = event_list_of(profile, &report->arena)};
    out->query.weighing = WEIGH_EACH_EVENT;
    out->query.group_by = key_list ? key_list : query->group_by;
    TRY(grouping_start(profile, &out->query, NULL, report, &out->grouping));
    out->key_count = out->grouping.count;
    if (inner_key)
        TRY(grouping_add_needed(&out->grouping, inner_key));
    TRY(selection_make(profile, &out->query, &out->grouping, report, &out->selection));
    group_bundles(out);
    return NULL;
}

void flat_groups_release(struct flat_groups *flat)
{
    grouping_release(&flat->grouping);
    selection_release(&flat->selection);
    vec_release(&flat->groups);
    memory_cleanup(&flat->group_of);
}

void flat_groups_drop_inner_key(struct flat_groups *flat)
{
    while (flat->grouping.count > flat->key_count)
        key_use_release(&flat->grouping.uses[--flat->grouping.count]);
}

void flat_groups_set_title(const struct flat_groups *flat, struct report *report,
                           const char *format, ...)
{
    CLEANUP(text_release) struct text title = {0};
    text_printf(&title, "%s: ", profile_name(flat->selection.profile));
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&title, format, arguments);
    va_end(arguments);
    query_describe(&flat->query, &title);
    report->title = arena_copy_string(&report->arena, text_string(&title));
    report->whole_ns = 0; /* Counts of different events have no sum. */
}
