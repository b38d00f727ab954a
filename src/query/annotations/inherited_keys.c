/* inherited_keys.c: the keys for what a task hands on to those nested in it: group and track. */
#include "query/annotations/task_paths.h"
#include "query/key.h"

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

static uint64_t inherited_of_sample(const struct key_use *use, const struct sample_row *sample)
{
    const struct inherited *state = use->state;
    return state->by_path[task_paths_of(state->paths, sample)];
}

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
