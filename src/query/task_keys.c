/* task_keys.c: the keys that come from the task that a sample or an annotation is in. */
#include "base/utf8.h"
#include "query/annotation_facts.h"
#include "query/key.h"
#include "query/task_metadata.h"
#include "query/task_types.h"
#include "query/view.h"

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

struct inherited {
    const struct task_paths *paths;
    uint32_t *by_path;
};

/* Gives each path the first value that is not 0, from its innermost task outwards. */
static void inherit(struct key_use *use, uint32_t (*value_of)(const struct task_path *path))
{
    struct inherited *state = use->state = ARENA_ARRAY(use->arena, struct inherited, 1);
    state->paths = task_paths_for(use->profile, use->query, use->report);
    state->by_path = ARENA_ARRAY(use->arena, uint32_t, state->paths->list.count);
    for (size_t id = 1; id < state->paths->list.count; id++) {
        const struct task_path *path = &state->paths->list.items[id];
        state->by_path[id] = value_of(path) ? value_of(path) : state->by_path[path->parent];
    }
}

static const struct task_stack_row *task_stack_at(const struct key_use *use, uint32_t id)
{
    return (const struct task_stack_row *)profile_rows(use->profile, TABLE_TASK_STACKS) + id;
}

static uint64_t inherited_of_sample(const struct key_use *use, const struct sample_row *sample)
{
    const struct inherited *state = use->state;
    return state->by_path[task_paths_of(state->paths, sample)];
}

/* A raw value is a task stack, or this bit and the id of an annotation. */
#define BY_INSTANCE_ID (UINT64_C(1) << 63)

static uint64_t id_in_stack(const struct key_use *use, uint32_t task_stack)
{
    const struct profile_part *part = profile_part_of(use->profile, TABLE_TASK_STACKS, task_stack);
    return annotation_id(use->profile, part, task_stack_at(use, task_stack)->task);
}

static uint64_t instance_of_sample(const struct key_use *use, const struct sample_row *sample)
{
    (void)use;
    return sample->task_stack;
}

static uint64_t instance_of_annotation(const struct key_use *use, const struct annotation *at)
{
    (void)use;
    return BY_INSTANCE_ID | at->id;
}

static struct cell show_instance(const struct key_use *use, uint64_t raw)
{
    return annotation_id_cell(raw & BY_INSTANCE_ID ? raw ^ BY_INSTANCE_ID : id_in_stack(use, raw));
}

static void spell_instance(const struct key_use *use, uint64_t raw, struct spellings *out)
{
    while (!(raw & BY_INSTANCE_ID) && (raw = task_stack_at(use, raw)->parent))
        VEC_PUSH(&out->texts, key_use_text(use, show_instance(use, raw)));
}

const struct key instance_key = {
    .column = {"instance", "Instance", STYLE_NUMBER, COLUMN_RISING | COLUMN_TELLS_NONE,
               "The id of the innermost task. A filter includes the samples of those nested in it"},
    .facet = FACET_METADATA,
    .of_sample = instance_of_sample,
    .sample_columns = COLUMN_OF(sample, task_stack),
    .of_annotation = instance_of_annotation,
    .show = show_instance,
    .spell = spell_instance,
};

static uint32_t group_of_path(const struct task_path *path)
{
    return path->group;
}

static struct error *prepare_group(struct key_use *use)
{
    inherit(use, group_of_path);
    return NULL;
}

static uint64_t group_of_annotation(const struct key_use *use, const struct annotation *at)
{
    (void)use;
    return at->group;
}

static struct cell show_group(const struct key_use *use, uint64_t raw)
{
    return annotation_text_cell(use->profile, raw);
}

const struct key group_key = {
    .column = {"group", "Group", STYLE_TEXT, COLUMN_TELLS_NONE, "The nearest task group"},
    .flags = KEY_SAME_FOR_LIKE_TASKS,
    .facet = FACET_INSTANCE,
    .prepare = prepare_group,
    .of_sample = inherited_of_sample,
    .sample_columns = COLUMN_OF(sample, task_stack),
    .of_annotation = group_of_annotation,
    .show = show_group,
};

static uint32_t track_of_path(const struct task_path *path)
{
    return path->track;
}

static struct error *prepare_track(struct key_use *use)
{
    inherit(use, track_of_path);
    return NULL;
}

static uint64_t track_of_annotation(const struct key_use *use, const struct annotation *at)
{
    (void)use;
    return at->track;
}

static struct cell show_track(const struct key_use *use, uint64_t raw)
{
    const struct track_row *tracks = profile_rows(use->profile, TABLE_TRACKS);
    return raw ? cell_text(annotation_name(use->profile, tracks[raw].name)) : (struct cell){0};
}

const struct key track_key = {
    .column = {"track", "Track", STYLE_TEXT, COLUMN_TELLS_NONE,
               "The timeline that the program put the task on"},
    .flags = KEY_SAME_FOR_LIKE_TASKS,
    .facet = FACET_TRACK,
    .prepare = prepare_track,
    .of_sample = inherited_of_sample,
    .sample_columns = COLUMN_OF(sample, task_stack),
    .of_annotation = track_of_annotation,
    .show = show_track,
};

static struct cell show_track_group(const struct key_use *use, uint64_t raw)
{
    const struct track_row *tracks = profile_rows(use->profile, TABLE_TRACKS);
    return annotation_text_cell(use->profile, tracks[raw].group);
}

const struct key track_group_key = {
    .column = {"track_group", "Track group", STYLE_TEXT, COLUMN_TELLS_NONE, "The track's group"},
    .flags = KEY_SAME_FOR_LIKE_TASKS,
    .facet = FACET_TRACK,
    .prepare = prepare_track,
    .of_sample = inherited_of_sample,
    .sample_columns = COLUMN_OF(sample, task_stack),
    .of_annotation = track_of_annotation,
    .show = show_track_group,
};

struct meta_values {
    struct task_metadata metadata;
    uint32_t *by_task_stack;
};

static uint32_t meta_of_instance(const struct key_use *use, uint64_t id)
{
    return task_metadata_latest(&((struct meta_values *)use->state)->metadata, id)->value;
}

/* That of the innermost task that has one. */
static uint32_t *meta_by_task_stack(const struct key_use *use)
{
    size_t count = profile_count(use->profile, TABLE_TASK_STACKS);
    uint32_t *values = ARENA_ARRAY(use->arena, uint32_t, count + 1);
    for (uint32_t id = 1; id <= count; id++) {
        uint32_t own = meta_of_instance(use, id_in_stack(use, id));
        values[id] = own ? own : values[task_stack_at(use, id)->parent];
    }
    return values;
}

static struct error *prepare_meta(struct key_use *use)
{
    struct meta_values *values = use->state = ARENA_ARRAY(use->arena, struct meta_values, 1);
    const char *name = use->name + strlen(use->key->column.id);
    task_metadata_load(use->profile, name, use->report, &values->metadata);
    if (!use->query->view->lists_annotations)
        values->by_task_stack = meta_by_task_stack(use);
    if (values->metadata.entries.count == 1)
        report_warn(use->report,
                    "No task has metadata named '%s'; 'hotspur report metadata' lists the keys.",
                    name);
    return NULL;
}

static void release_meta(struct key_use *use)
{
    task_metadata_release(&((struct meta_values *)use->state)->metadata);
}

static uint64_t meta_of_sample(const struct key_use *use, const struct sample_row *sample)
{
    return ((const struct meta_values *)use->state)->by_task_stack[sample->task_stack];
}

static uint64_t meta_of_annotation(const struct key_use *use, const struct annotation *at)
{
    return meta_of_instance(use, at->id);
}

static struct cell show_meta(const struct key_use *use, uint64_t raw)
{
    return ((const struct meta_values *)use->state)->metadata.values.items[raw];
}

const struct key meta_key = {
    .column = {"meta.", "Metadata", STYLE_TEXT, COLUMN_TELLS_NONE,
               "meta.NAME: that metadata of a task. A sample has that of the innermost task with "
               "one"},
    .flags = KEY_PREFIX,
    .facet = FACET_METADATA,
    .prepare = prepare_meta,
    .release = release_meta,
    .of_sample = meta_of_sample,
    .sample_columns = COLUMN_OF(sample, task_stack),
    .of_annotation = meta_of_annotation,
    .show = show_meta,
};
