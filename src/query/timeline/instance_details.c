#include "query/timeline/instance_details.h"

#include <inttypes.h>

#include "query/annotations/annotation.h"
#include "query/annotations/task_metadata.h"

struct finder {
    const struct timeline *timeline;
    struct arena *arena;
    struct id_search tasks, frames, markers, metadata, relations;
    /* The row of the instance that was found last. At most one is set. */
    const struct task_row *task;
    const struct frame_row *frame;
    const struct marker_row *marker;
};

static struct id_search search_of(const struct timeline *timeline, enum table table)
{
    return (struct id_search){{timeline->profile, .table = table}, .ranges = &timeline->id_ranges};
}

static void finder_release(struct finder *finder)
{
    id_search_release(&finder->tasks);
    id_search_release(&finder->frames);
    id_search_release(&finder->markers);
    id_search_release(&finder->metadata);
    id_search_release(&finder->relations);
}

static const void *first_row(struct id_search *search, uint64_t id)
{
    id_search_restart(search, id);
    return id_search_next(search);
}

static const struct track *system_track(const struct finder *finder, enum track_kind kind,
                                        uint32_t id)
{
    const struct tracks *tracks = &finder->timeline->tracks;
    return &tracks->list.items[tracks_find(tracks, (struct track_owner){kind, .id = id})];
}

static struct cell thread_cell(const struct finder *finder, uint32_t thread)
{
    return thread ? cell_text(system_track(finder, TRACK_THREAD, thread)->name) : (struct cell){0};
}

/* Leaves it on no track if it is in no lane of that one. */
static void set_position(const struct finder *finder, struct lane_span span, uint32_t track,
                         struct instance_place *place)
{
    const struct track *holder = &finder->timeline->tracks.list.items[track];
    const struct lane_stack *stack = finder->marker ? &holder->markers : &holder->spans;
    place->start_ns = span.start_ns;
    place->end_ns = span.end_ns;
    for (uint32_t lane = 0; lane < stack->lanes.count && !place->track; lane++) {
        const struct lane *spans = &stack->lanes.items[lane];
        if (spans->is_outline ? finder->task && task_depth(finder->task) == lane + 1
                              : lane_holds(spans, span.id, span.start_ns)) {
            place->track = track;
            place->lane = lane;
        }
    }
}

static void place_task(const struct finder *finder, struct instance_place *place)
{
    const struct timeline *timeline = finder->timeline;
    const struct task_row *task = finder->task;
    const struct task_type_row *type = &timeline->types.rows[task->type];
    place->kind = type->kind == TASK_KIND_OVERLAPPED ? "overlapped" : task_kind_name(type->kind);
    place->name = timeline->types.names[task->type];
    place->domain = type->domain;
    place->thread = thread_cell(finder, task->thread);
    bool is_async = false;
    uint32_t track =
        tracks_find(&timeline->tracks, tracks_owner_of_task(timeline->profile, task, &is_async));
    if (is_async)
        track = tracks_find(&timeline->tracks, (struct track_owner){TRACK_ASYNC, .id = track});
    set_position(finder,
                 timeline_span(&finder->tasks.scan, task->start_ns, task->duration_ns, task->id),
                 track, place);
}

static void place_frame(const struct finder *finder, struct instance_place *place)
{
    const struct frame_row *frame = finder->frame;
    place->kind = "frame";
    place->name = arena_printf(finder->arena, "frame %" PRIu64, frame->number);
    place->domain = frame->domain;
    set_position(
        finder, timeline_span(&finder->frames.scan, frame->start_ns, frame->duration_ns, frame->id),
        tracks_find(&finder->timeline->tracks, tracks_owner_of_frame(frame)), place);
}

static void place_marker(const struct finder *finder, struct instance_place *place)
{
    const struct timeline *timeline = finder->timeline;
    const struct marker_row *marker = finder->marker;
    place->kind = "marker";
    place->name = annotation_name(timeline->profile, marker->name);
    place->domain = marker->domain;
    place->thread = thread_cell(finder, marker->thread);
    set_position(finder, timeline_span(&finder->markers.scan, marker->time_ns, 0, marker->id),
                 tracks_find(&timeline->tracks, tracks_owner_of_marker(timeline->profile, marker)),
                 place);
}

static struct instance_place find_place(struct finder *finder, uint64_t id)
{
    struct instance_place place = {.id = id};
    finder->frame = NULL;
    finder->marker = NULL;
    if ((finder->task = first_row(&finder->tasks, id)))
        place_task(finder, &place);
    else if ((finder->frame = first_row(&finder->frames, id)))
        place_frame(finder, &place);
    else if ((finder->marker = first_row(&finder->markers, id)))
        place_marker(finder, &place);
    return place;
}

/* Each of these gives the id of the parent. */
static uint64_t describe_task(const struct finder *finder, struct instance_details *out)
{
    const struct task_row *task = finder->task;
    const struct profile *profile = finder->timeline->profile;
    out->group = annotation_text_cell(profile, task->group);
    out->is_unended = task->flags & TASK_UNENDED;
    if (finder->timeline->types.rows[task->type].kind != TASK_KIND_GROUP) {
        out->self = cell_duration((int64_t)task_self_ns(task));
        VEC_PUSH(&out->filters, arena_printf(&out->arena, "instance=%" PRIu64, out->place.id));
    }
    return annotation_id(profile, finder->tasks.scan.part, task->parent);
}

static uint64_t describe_frame(const struct finder *finder, struct instance_details *out)
{
    const char *filter = system_track(finder, TRACK_PROCESS, finder->frame->process)->filter;
    out->is_unended = finder->frame->flags & TASK_UNENDED;
    if (filter)
        VEC_PUSH(&out->filters, filter);
    return 0;
}

static uint64_t describe_marker(const struct finder *finder)
{
    return annotation_id(finder->timeline->profile, finder->markers.scan.part,
                         finder->marker->task);
}

static void find_metadata(struct finder *finder, struct instance_details *out)
{
    CLEANUP(id_map_release) struct id_map places = {0};
    id_search_restart(&finder->metadata, out->place.id);
    for (const struct metadata_row *row; (row = id_search_next(&finder->metadata));) {
        size_t place = id_map_intern(&places, row->key);
        if (place > INSTANCE_LIST_LIMIT)
            continue;
        VEC_EXTEND(&out->metadata, place);
        out->metadata.items[place - 1] = (struct instance_value){
            annotation_name(finder->timeline->profile, row->key), metadata_cell(row, &out->arena)};
    }
}

static void find_relations(struct finder *finder, struct instance_details *out)
{
    const struct profile_scan *scan = &finder->relations.scan;
    id_search_restart(&finder->relations, out->place.id);
    for (const struct relation_row *row; (row = id_search_next(&finder->relations));) {
        if (++out->relation_count > INSTANCE_LIST_LIMIT)
            continue;
        bool is_head = annotation_id(scan->profile, scan->part, row->head) == out->place.id;
        uint64_t other = annotation_id(scan->profile, scan->part, is_head ? row->tail : row->head);
        VEC_PUSH(&out->relations, (struct instance_relation){annotation_relation_name(row->kind),
                                                             is_head, find_place(finder, other)});
    }
}

struct error *instance_details_find(const struct timeline *timeline, uint64_t id,
                                    struct instance_details *out)
{
    *out = (struct instance_details){0};
    CLEANUP(finder_release)
    struct finder finder = {
        .timeline = timeline,
        .arena = &out->arena,
        .tasks = search_of(timeline, TABLE_TASKS),
        .frames = search_of(timeline, TABLE_FRAMES),
        .markers = search_of(timeline, TABLE_MARKERS),
        .metadata = search_of(timeline, TABLE_METADATA),
        .relations = search_of(timeline, TABLE_RELATIONS),
    };
    out->place = find_place(&finder, id);
    if (!finder.task && !finder.frame && !finder.marker)
        return error_new(ERROR_NOT_FOUND,
                         "no task, frame or marker has the id %" PRIu64
                         "; 'hotspur report instances' lists those of tasks",
                         id);
    uint64_t parent = finder.task    ? describe_task(&finder, out)
                      : finder.frame ? describe_frame(&finder, out)
                                     : describe_marker(&finder);
    out->parent = find_place(&finder, parent);
    find_metadata(&finder, out);
    find_relations(&finder, out);
    return NULL;
}

void instance_details_release(struct instance_details *details)
{
    vec_release(&details->metadata);
    vec_release(&details->relations);
    vec_release(&details->filters);
    arena_release(&details->arena);
}
