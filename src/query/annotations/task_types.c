#include "query/annotations/task_types.h"

#include "base/interner.h"
#include "profile/frame.h"
#include "query/annotations/annotation.h"

static const char *name_of(const struct profile *profile, const struct task_type_row *type,
                           struct arena *arena)
{
    if (!type->function)
        return annotation_name(profile, type->name);
    struct frame frame = frame_at(profile, (struct site){.address = type->function}, false);
    return frame_function_name(profile, &frame, arena);
}

void task_types_start(const struct profile *profile, struct arena *arena, struct task_types *out)
{
    size_t count = profile_count(profile, TABLE_TASK_TYPES);
    *out = (struct task_types){
        .rows = profile_rows(profile, TABLE_TASK_TYPES),
        .names = ARENA_ARRAY(arena, const char *, count + 1),
        .first_alike = ARENA_ARRAY(arena, uint32_t, count + 1),
        .latest_lineages = ARENA_ARRAY(arena, uint32_t, count + 1),
    };
    out->names[0] = "[no task]";
    VEC_PUSH(&out->lineages, (struct lineage){0});

    CLEANUP(interner_release) struct interner texts = {0};
    CLEANUP(interner_release) struct interner looks = {0};
    uint32_t *first_by_look = ARENA_ARRAY(arena, uint32_t, count + 1);
    for (uint32_t type = 1; type <= count; type++) {
        out->names[type] = name_of(profile, &out->rows[type], arena);
        const uint32_t look[] = {
            interner_add_string(&texts, out->names[type]),
            interner_add_string(&texts, annotation_text(profile, out->rows[type].domain)),
            interner_add_string(&texts, task_kind_name(out->rows[type].kind)),
        };
        uint32_t *first = &first_by_look[interner_add(&looks, look, sizeof look)];
        out->first_alike[type] = *first = *first ? *first : type;
    }
}

void task_types_release(struct task_types *types)
{
    vec_release(&types->lineages);
    id_map_release(&types->lineage_ids);
}

uint32_t task_types_extend(struct task_types *types, uint32_t lineage, uint32_t type)
{
    if (types->lineages.items[lineage].depth > LINEAGE_DEPTH_LIMIT)
        lineage = types->lineages.items[lineage].parent;
    type = types->first_alike[type];
    uint32_t *latest = &types->latest_lineages[type];
    if (*latest && types->lineages.items[*latest].parent == lineage)
        return *latest;
    uint32_t id = id_map_intern(&types->lineage_ids, id_map_pair(lineage, type));
    if (id == types->lineages.count)
        VEC_PUSH(
            &types->lineages,
            (struct lineage){lineage, type, .depth = types->lineages.items[lineage].depth + 1});
    return *latest = id;
}

uint32_t *task_types_trace_paths(struct task_types *types, const struct task_paths *paths,
                                 bool of_regions, struct arena *arena)
{
    uint32_t *lineages = ARENA_ARRAY(arena, uint32_t, paths->list.count);
    for (size_t id = 1; id < paths->list.count; id++) {
        const struct task_path *path = &paths->list.items[id];
        lineages[id] = lineages[path->parent];
        if ((types->rows[path->type].kind == TASK_KIND_REGION) == of_regions)
            lineages[id] = task_types_extend(types, lineages[id], path->type);
    }
    return lineages;
}

const char *task_kind_name(enum task_kind kind)
{
    switch (kind) {
    case TASK_KIND_EVENT:
        return "event";
    case TASK_KIND_GROUP:
        return "group";
    case TASK_KIND_REGION:
        return "region";
    default:
        return "task";
    }
}
