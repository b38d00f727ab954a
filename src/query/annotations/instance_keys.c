/* instance_keys.c: the keys that tell one run of a task from another: its id and its metadata. */
#include "query/annotations/task_metadata.h"
#include "query/key.h"
#include "query/view.h"

static const struct task_stack_row *task_stack_at(const struct key_use *use, uint32_t id)
{
    return (const struct task_stack_row *)profile_rows(use->profile, TABLE_TASK_STACKS) + id;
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
    task_metadata_load(use->profile, name, NULL, use->report, &values->metadata);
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
