#include "query/timeline/timeline.h"

#include <math.h>
#include <stdlib.h>

#include "base/key_sort.h"
#include "base/memory.h"
#include "profile/block_pass.h"
#include "query/annotation.h"
#include "query/frame_set.h"
#include "query/task_metadata.h"
#include "query/trust.h"
#include "query/verdict_cache.h"

struct builder {
    struct timeline *timeline;
    struct id_map marker_labels; /* By name and domain. */
    struct verdict_cache track_ids;
    bool has_disorder, is_second_pass;
};

static inline struct lane_span span_in(const struct profile_part *part, uint64_t start_ns,
                                       uint64_t duration_ns)
{
    uint64_t end_ns = start_ns + MIN(duration_ns, UINT64_MAX - start_ns);
    return (struct lane_span){tracks_time(part, start_ns), .end_ns = tracks_time(part, end_ns)};
}

struct lane_span timeline_span(const struct profile_scan *scan, uint64_t start_ns,
                               uint64_t duration_ns, uint64_t id)
{
    struct lane_span span = span_in(scan->part, start_ns, duration_ns);
    span.id = annotation_id(scan->profile, scan->part, id);
    return span;
}

static void learn_ids(void *context, const struct pass_block *block)
{
    const struct builder *builder = context;
    id_ranges_learn(&builder->timeline->id_ranges, block->scan, block->number);
}

/* From the last block to the first. */
static void read_table(struct builder *builder, enum table table, column_set columns,
                       block_step *take_block)
{
    struct timeline *timeline = builder->timeline;
    CLEANUP(profile_scan_release)
    struct profile_scan scan = {timeline->profile, table, .to_ns = UINT64_MAX, .columns = columns};
    block_pass_run(&scan, &(struct block_steps){learn_ids, take_block, NULL, builder, true});
    trust_warn_of_damage(&scan, timeline->report);
}

#define DRAWN_TASK_COLUMNS                                                     \
    (COLUMN_OF(task, start_ns) | COLUMN_OF(task, id) | COLUMN_OF(task, type) | \
     COLUMN_OF(task, thread) | COLUMN_OF(task, fiber) | COLUMN_OF(task, track))

enum {
    PLACE_WIDTH = 2
};

static uint32_t need_track(struct tracks *tracks, const struct task_row *task)
{
    bool is_async = false;
    const struct track *track =
        tracks_need(tracks, tracks_owner_of_task(tracks->profile, task, &is_async));
    uint32_t id = (uint32_t)(track - tracks->list.items);
    if (is_async)
        track = tracks_need(tracks, (struct track_owner){TRACK_ASYNC, .id = id});
    return (uint32_t)(track - tracks->list.items);
}

/* NULL for a group, which is not drawn. */
static inline struct track *track_of(struct builder *builder, const struct task_row *task)
{
    struct timeline *timeline = builder->timeline;
    uint32_t kind = timeline->types.rows[task->type].kind;
    if (kind == TASK_KIND_GROUP)
        return NULL;
    const uint64_t place[PLACE_WIDTH] = {id_map_pair(task->fiber, task->thread),
                                         id_map_pair(task->track, kind)};
    struct verdict_cache cache = {PLACE_WIDTH, builder->track_ids.entries};
    uint32_t id = verdict_cache_get(&cache, place);
    if (id == VERDICT_UNKNOWN) {
        id = need_track(&timeline->tracks, task);
        verdict_cache_put(&cache, place, id);
    }
    return &timeline->tracks.list.items[id];
}

/* A program that supplies its own times can end tasks in any order. The tracks on which that shows
 * are filled by a second pass. */
static void add_tasks(void *context, const struct pass_block *block)
{
    struct builder *builder = context;
    const struct task_row *rows = block->scan->rows;
    const struct profile_part *part = block->scan->part;
    const uint64_t id_base = annotation_id_base(block->scan->profile, part);
    for (const struct task_row *row = rows + block->scan->row_count; row-- > rows;) {
        struct track *track = track_of(builder, row);
        if (!track || track->is_disordered != builder->is_second_pass)
            continue;
        struct lane_span span = span_in(part, row->start_ns, row->duration_ns);
        span.id = row->id ? id_base + row->id : 0;
        span.label = builder->timeline->types.first_alike[row->type];
        if (builder->is_second_pass)
            lane_stack_hold(&track->spans, &span);
        else if (!lane_stack_add(&track->spans, &span))
            builder->has_disorder = track->is_disordered = true;
    }
}

/* Until mark_slow_frames(), the lowest bit of a label says that the frame ended. */
static void hold_frames(void *context, const struct pass_block *block)
{
    struct builder *builder = context;
    const struct frame_row *rows = block->scan->rows;
    for (const struct frame_row *row = rows; row < rows + block->scan->row_count; row++) {
        struct lane_span span =
            timeline_span(block->scan, row->start_ns, row->duration_ns, row->id);
        span.label = row->number << 1 | !(row->flags & TASK_UNENDED);
        lane_stack_hold(&tracks_need(&builder->timeline->tracks, tracks_owner_of_frame(row))->spans,
                        &span);
    }
}

struct ranked_frame {
    uint64_t duration_ns;
    struct lane_span *span;
};

static void mark_slow_frames(struct track *track)
{
    CLEANUP(vec_release) VEC(struct ranked_frame) ranked = {0};
    VEC_EACH(span, &track->spans.held) {
        if (span->label & 1)
            VEC_PUSH(&ranked, (struct ranked_frame){span->end_ns - span->start_ns, span});
    }
    VEC_SORT_BY_KEY(&ranked);
    size_t usual_count = ranked.count - frame_set_slow_count(ranked.count);
    VEC_EACH(frame, &ranked) {
        if (frame < ranked.items + usual_count)
            frame->span->label ^= 1;
        else if (frame == ranked.items + usual_count)
            track->slow_ns = frame->duration_ns;
    }
}

static void hold_markers(void *context, const struct pass_block *block)
{
    struct builder *builder = context;
    struct timeline *timeline = builder->timeline;
    const struct marker_row *rows = block->scan->rows;
    for (const struct marker_row *row = rows; row < rows + block->scan->row_count; row++) {
        struct lane_span span = timeline_span(block->scan, row->time_ns, 0, row->id);
        span.label = (uint64_t)profile_count(timeline->profile, TABLE_TASK_TYPES) +
                     id_map_intern(&builder->marker_labels, id_map_pair(row->name, row->domain));
        if (span.label == timeline->names.count)
            VEC_PUSH(
                &timeline->names,
                (struct timeline_name){annotation_name(timeline->profile, row->name), row->domain});
        struct track_owner owner = tracks_owner_of_marker(timeline->profile, row);
        lane_stack_hold(&tracks_need(&timeline->tracks, owner)->markers, &span);
    }
}

/* Forwards, so that of the values at one instant the last stays last. */
static void add_counter_values(struct timeline *timeline)
{
    CLEANUP(profile_scan_release)
    struct profile_scan scan = {timeline->profile, TABLE_COUNTER_VALUES, .to_ns = UINT64_MAX};
    while (profile_scan_next(&scan)) {
        const struct counter_value_row *rows = scan.rows;
        for (const struct counter_value_row *row = rows; row < rows + scan.row_count; row++) {
            struct plot_point point = {tracks_time(scan.part, row->time_ns),
                                       (double)counter_magnitude(row)};
            struct track_owner owner = {TRACK_COUNTER, .id = row->counter};
            struct plot *plot = &tracks_need(&timeline->tracks, owner)->plot;
            if (isfinite(point.value))
                VEC_PUSH(&plot->points, point);
        }
    }
    trust_warn_of_damage(&scan, timeline->report);
}

static void name_task_types(struct timeline *timeline)
{
    task_types_start(timeline->profile, &timeline->report->arena, &timeline->types);
    for (size_t type = 0; type <= profile_count(timeline->profile, TABLE_TASK_TYPES); type++)
        VEC_PUSH(&timeline->names, (struct timeline_name){timeline->types.names[type],
                                                          timeline->types.rows[type].domain});
}

struct timeline *timeline_create(const struct profile *profile)
{
    struct timeline *timeline = MEMORY_NEW(struct timeline);
    timeline->profile = profile;
    timeline->report = report_create();
    timeline->id_ranges = id_ranges_for(profile, &timeline->report->arena);
    tracks_start(profile, timeline->report, &timeline->tracks);
    name_task_types(timeline);

    struct builder builder = {timeline, .track_ids = verdict_cache_for(PLACE_WIDTH)};
    read_table(&builder, TABLE_TASKS, DRAWN_TASK_COLUMNS, add_tasks);
    builder.is_second_pass = true;
    if (builder.has_disorder)
        read_table(&builder, TABLE_TASKS, DRAWN_TASK_COLUMNS, add_tasks);
    read_table(&builder, TABLE_FRAMES, EVERY_COLUMN, hold_frames);
    read_table(&builder, TABLE_MARKERS, EVERY_COLUMN, hold_markers);
    verdict_cache_release(&builder.track_ids);
    id_map_release(&builder.marker_labels);
    add_counter_values(timeline);
    timeline->pauses = paused_spans(profile, &timeline->report->arena, &timeline->pause_count);
    VEC_EACH(track, &timeline->tracks.list) {
        if (track->owner.kind == TRACK_FRAMES)
            mark_slow_frames(track);
        lane_stack_settle(&track->spans);
        lane_stack_settle(&track->markers);
        plot_finish(&track->plot);
    }
    return timeline;
}

void timeline_destroy(struct timeline *timeline)
{
    tracks_release(&timeline->tracks);
    task_types_release(&timeline->types);
    vec_release(&timeline->names);
    report_destroy(timeline->report);
    free(timeline);
}
