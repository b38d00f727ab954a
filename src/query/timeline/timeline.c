#include "query/timeline/timeline.h"
#include "query/events/event_list.h"

#include <math.h>
#include <stdlib.h>

#include "base/key_sort.h"
#include "base/memory.h"
#include "profile/block_pass.h"
#include "query/annotations/annotation.h"
#include "query/annotations/frame_set.h"
#include "query/annotations/task_metadata.h"
#include "query/job/job_facts.h"
#include "query/timeline/outline.h"
#include "query/timeline/task_tracks.h"
#include "query/trust.h"

struct builder {
    struct timeline *timeline;
    struct id_map marker_labels; /* By name and domain. */
    struct task_tracks finder;
    bool has_disorder, is_second_pass;
};

struct lane_span timeline_span(const struct profile_scan *scan, uint64_t start_ns,
                               uint64_t duration_ns, uint64_t id)
{
    struct lane_span span = timeline_times(scan->part, start_ns, duration_ns);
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
    block_pass_run(
        &scan, &(struct block_steps){learn_ids, take_block, .context = builder, .goes_back = true});
    trust_warn_of_damage(&scan, timeline->report);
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
        struct track *track = task_tracks_need(&builder->finder, row);
        if (!track || track->is_disordered != builder->is_second_pass)
            continue;
        struct lane_span span = timeline_task_span(builder->timeline, part, id_base, row);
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

static struct timeline *create_empty(const struct profile *profile)
{
    struct timeline *timeline = MEMORY_NEW(struct timeline);
    timeline->profile = profile;
    timeline->report = report_create();
    if (job_facts_of(profile)->alignment)
        report_warn(timeline->report, "%s", job_facts_of(profile)->alignment);
    struct event_list events = event_list_of(profile, &timeline->report->arena);
    if (events.count && !events.has_time)
        report_warn(timeline->report,
                    "No clock was sampled, so the timeline cannot show when threads ran; "
                    "a range of it still filters the other views.");
    timeline->id_ranges = id_ranges_for(profile, &timeline->report->arena);
    tracks_start(profile, timeline->report, &timeline->tracks);
    name_task_types(timeline);
    return timeline;
}

static void read_every_task(struct timeline *timeline)
{
    struct builder builder = {timeline, .finder = task_tracks_for(timeline)};
    read_table(&builder, TABLE_TASKS, TIMELINE_TASK_COLUMNS, add_tasks);
    builder.is_second_pass = true;
    if (builder.has_disorder)
        read_table(&builder, TABLE_TASKS, TIMELINE_TASK_COLUMNS, add_tasks);
    task_tracks_release(&builder.finder);
}

struct timeline *timeline_create(const struct profile *profile)
{
    struct timeline *timeline = create_empty(profile);
    if (!outline_load(timeline)) {
        timeline_destroy(timeline);
        timeline = create_empty(profile);
        read_every_task(timeline);
    }
    struct builder builder = {.timeline = timeline};
    read_table(&builder, TABLE_FRAMES, EVERY_COLUMN, hold_frames);
    read_table(&builder, TABLE_MARKERS, EVERY_COLUMN, hold_markers);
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
