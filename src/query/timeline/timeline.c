#include "query/timeline/timeline.h"

#include <math.h>
#include <stdlib.h>

#include "base/key_sort.h"
#include "base/memory.h"
#include "query/annotation.h"
#include "query/frame_set.h"
#include "query/task_metadata.h"
#include "query/trust.h"

struct builder {
    struct timeline *timeline;
    struct profile_scan scan;
    struct id_map marker_labels; /* By name and domain. */
    bool has_disorder;
    /* The last task, as far as it decides the track. Neighbours nearly always share one. */
    struct task_row last_task;
    uint32_t last_kind;
    struct track *last_track;
};

struct lane_span timeline_span(const struct profile_scan *scan, uint64_t start_ns,
                               uint64_t duration_ns, uint64_t id)
{
    uint64_t end_ns = start_ns + MIN(duration_ns, UINT64_MAX - start_ns);
    return (struct lane_span){tracks_time(scan->part, start_ns), tracks_time(scan->part, end_ns),
                              .id = annotation_id(scan->profile, scan->part, id)};
}

/* From the last block to the first. */
static void read_table(struct builder *builder, enum table table,
                       void (*take_block)(struct builder *builder))
{
    struct timeline *timeline = builder->timeline;
    builder->scan = (struct profile_scan){timeline->profile, table, .to_ns = UINT64_MAX};
    for (size_t block = profile_block_count(timeline->profile, table); block-- > 0;) {
        if (!profile_scan_block(&builder->scan, block))
            continue;
        if (timeline->id_ranges.by_table[table])
            id_ranges_learn(&timeline->id_ranges, &builder->scan, block);
        take_block(builder);
    }
    trust_warn_of_damage(&builder->scan, timeline->report);
    profile_scan_release(&builder->scan);
}

/* NULL for a group, which is not drawn. */
static struct track *track_of(struct builder *builder, const struct task_row *task)
{
    struct tracks *tracks = &builder->timeline->tracks;
    const struct task_row *last = &builder->last_task;
    uint32_t kind = builder->timeline->types.rows[task->type].kind;
    if (kind == TASK_KIND_GROUP)
        return NULL;
    if (builder->last_track && kind == builder->last_kind && task->thread == last->thread &&
        task->fiber == last->fiber && task->track == last->track)
        return builder->last_track;

    bool is_async = false;
    struct track *track =
        tracks_need(tracks, tracks_owner_of_task(tracks->profile, task, &is_async));
    uint32_t id = (uint32_t)(track - tracks->list.items);
    builder->last_task = *task;
    builder->last_kind = kind;
    builder->last_track =
        is_async ? tracks_need(tracks, (struct track_owner){TRACK_ASYNC, .id = id}) : track;
    return builder->last_track;
}

static struct lane_span span_of_task(const struct builder *builder, const struct task_row *task)
{
    struct lane_span span =
        timeline_span(&builder->scan, task->start_ns, task->duration_ns, task->id);
    span.label = builder->timeline->types.first_alike[task->type];
    return span;
}

static void add_ordered_tasks(struct builder *builder)
{
    const struct task_row *rows = builder->scan.rows;
    for (size_t i = builder->scan.row_count; i-- > 0;) {
        struct track *track = track_of(builder, &rows[i]);
        struct lane_span span = span_of_task(builder, &rows[i]);
        if (track && !track->is_disordered && !lane_stack_add(&track->spans, &span))
            builder->has_disorder = track->is_disordered = true;
    }
}

/* A program that supplies its own times can end tasks in any order. */
static void hold_disordered_tasks(struct builder *builder)
{
    const struct task_row *rows = builder->scan.rows;
    for (size_t i = builder->scan.row_count; i-- > 0;) {
        struct track *track = track_of(builder, &rows[i]);
        struct lane_span span = span_of_task(builder, &rows[i]);
        if (track && track->is_disordered)
            lane_stack_hold(&track->spans, &span);
    }
}

/* Until mark_slow_frames(), the lowest bit of a label says that the frame ended. */
static void hold_frames(struct builder *builder)
{
    const struct frame_row *rows = builder->scan.rows;
    for (const struct frame_row *row = rows; row < rows + builder->scan.row_count; row++) {
        struct lane_span span =
            timeline_span(&builder->scan, row->start_ns, row->duration_ns, row->id);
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

static void hold_markers(struct builder *builder)
{
    struct timeline *timeline = builder->timeline;
    const struct marker_row *rows = builder->scan.rows;
    for (const struct marker_row *row = rows; row < rows + builder->scan.row_count; row++) {
        struct lane_span span = timeline_span(&builder->scan, row->time_ns, 0, row->id);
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

    struct builder builder = {.timeline = timeline};
    read_table(&builder, TABLE_TASKS, add_ordered_tasks);
    if (builder.has_disorder)
        read_table(&builder, TABLE_TASKS, hold_disordered_tasks);
    read_table(&builder, TABLE_FRAMES, hold_frames);
    read_table(&builder, TABLE_MARKERS, hold_markers);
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
