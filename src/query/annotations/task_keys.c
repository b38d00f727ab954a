/* task_keys.c: the keys for the name and kind of the task that a sample or an annotation is in. */
#include "base/utf8.h"
#include "query/annotations/annotation_facts.h"
#include "query/annotations/task_types.h"
#include "query/key.h"

/* For the keys whose raw value is a lineage. That of a sample has the lineage of its regions in
 * the upper half, because the tasks view lists regions, and so filters must know them. */
struct lineages {
    struct task_types of_samples;
    const struct task_paths *paths;
    uint32_t *by_path, *regions_by_path;
    const struct task_types *types; /* Those of the samples, or of the annotations' scan. */
};

static struct error *prepare_lineages(struct key_use *use)
{
    struct lineages *state = use->state = ARENA_ARRAY(use->arena, struct lineages, 1);
    task_types_start(use->profile, use->arena, &state->of_samples);
    state->paths = task_paths_for(use->profile, use->query, use->report);
    state->by_path = task_types_trace_paths(&state->of_samples, state->paths, false, use->arena);
    state->regions_by_path =
        task_types_trace_paths(&state->of_samples, state->paths, true, use->arena);
    state->types = &state->of_samples;
    return NULL;
}

static void release_lineages(struct key_use *use)
{
    task_types_release(&((struct lineages *)use->state)->of_samples);
}

static const struct task_types *types_of(const struct key_use *use)
{
    return ((const struct lineages *)use->state)->types;
}

static uint64_t lineage_of_sample(const struct key_use *use, const struct sample_row *sample)
{
    const struct lineages *state = use->state;
    uint32_t path = task_paths_of(state->paths, sample);
    return id_map_pair(state->regions_by_path[path], state->by_path[path]);
}

static uint32_t tasks_in(uint64_t raw)
{
    return (uint32_t)raw;
}

static uint32_t regions_in(uint64_t raw)
{
    return (uint32_t)(raw >> 32);
}

static uint64_t lineage_of_annotation(const struct key_use *use, const struct annotation *at)
{
    ((struct lineages *)use->state)->types = at->types;
    return at->lineage;
}

static struct error *prepare_task(struct key_use *use)
{
    annotation_facts_warn_of_loss(use->profile, use->report);
    if (profile_count(use->profile, TABLE_TASK_TYPES) == 0)
        annotation_facts_warn_of_absence(use->profile, "task", use->report);
    return prepare_lineages(use);
}

static struct cell show_task(const struct key_use *use, uint64_t raw)
{
    return cell_text(task_types_name(types_of(use), tasks_in(raw)));
}

static void spell_task(const struct key_use *use, uint64_t raw, struct spellings *out)
{
    const struct task_types *types = types_of(use);
    const struct lineage *lineages = types->lineages.items;
    for (uint32_t at = lineages[tasks_in(raw)].parent; at; at = lineages[at].parent) {
        uint32_t kind = task_types_row(types, at)->kind;
        if (kind != TASK_KIND_GROUP && kind != TASK_KIND_REGION)
            VEC_PUSH(&out->texts, task_types_name(types, at));
    }
    for (uint32_t at = regions_in(raw); at; at = lineages[at].parent)
        VEC_PUSH(&out->texts, task_types_name(types, at));
}

static void spell_own_task(const struct key_use *use, uint64_t raw, struct spellings *out)
{
    if (!tasks_in(raw) && regions_in(raw))
        VEC_PUSH(&out->texts, task_types_name(types_of(use), regions_in(raw)));
}

static const char *redirect_task(const struct key_use *use, const char *value)
{
    const struct task_types *types = &((const struct lineages *)use->state)->of_samples;
    for (uint32_t type = profile_count(use->profile, TABLE_TASK_TYPES); type > 0; type--) {
        if (types->rows[type].kind == TASK_KIND_GROUP &&
            utf8_is_shown_as(types->names[type], value))
            return arena_printf(use->arena, "group=%s", value);
    }
    return NULL;
}

const struct key task_key = {
    .column = {"task", "Task", STYLE_FUNCTION, 0,
               "The innermost task or event. A filter includes the tasks nested in it"},
    .flags = KEY_SAME_FOR_LIKE_TASKS,
    .facet = FACET_TASK,
    .prepare = prepare_task,
    .release = release_lineages,
    .of_sample = lineage_of_sample,
    .sample_columns = COLUMN_OF(sample, task_stack),
    .of_annotation = lineage_of_annotation,
    .show = show_task,
    .spell = spell_task,
    .redirect = redirect_task,
};

const struct key own_task_key = {
    .column = {"own_task", "Task", STYLE_FUNCTION, 0,
               "As task, but a filter leaves out the tasks nested in it"},
    .flags = KEY_SAME_FOR_LIKE_TASKS,
    .facet = FACET_TASK,
    .prepare = prepare_task,
    .release = release_lineages,
    .of_sample = lineage_of_sample,
    .sample_columns = COLUMN_OF(sample, task_stack),
    .of_annotation = lineage_of_annotation,
    .show = show_task,
    .spell = spell_own_task,
    .redirect = redirect_task,
};

static struct cell show_kind(const struct key_use *use, uint64_t raw)
{
    uint32_t lineage = tasks_in(raw);
    return lineage ? cell_text(task_kind_name(task_types_row(types_of(use), lineage)->kind))
                   : (struct cell){0};
}

static void spell_kind(const struct key_use *use, uint64_t raw, struct spellings *out)
{
    (void)use;
    if (regions_in(raw))
        VEC_PUSH(&out->texts, task_kind_name(TASK_KIND_REGION));
}

static const char *redirect_kind(const struct key_use *use, const char *value)
{
    (void)use;
    return strcmp(value, task_kind_name(TASK_KIND_GROUP)) == 0 ? "group~." : NULL;
}

const struct key kind_key = {
    .column = {"kind", "Kind", STYLE_TEXT, COLUMN_TELLS_NONE, "Of the task: task, event or region"},
    .flags = KEY_SAME_FOR_LIKE_TASKS,
    .facet = FACET_INSTANCE,
    .prepare = prepare_lineages,
    .release = release_lineages,
    .of_sample = lineage_of_sample,
    .sample_columns = COLUMN_OF(sample, task_stack),
    .of_annotation = lineage_of_annotation,
    .show = show_kind,
    .spell = spell_kind,
    .redirect = redirect_kind,
};
