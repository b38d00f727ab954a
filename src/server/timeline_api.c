/* timeline_api.c: /api/tracks and /api/timeline. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "query/annotations/annotation.h"
#include "query/timeline/close_up.h"
#include "query/timeline/cpu_peaks.h"
#include "query/timeline/timeline.h"
#include "query/trust.h"
#include "query/waits/wait_rows.h"
#include "server/wait_api.h"

enum {
    DEFAULT_WIDTH = 1000,
    WIDTH_LIMIT = 8192,
    TRACK_LIMIT = 256
};

static struct error *make_timeline(const struct profile *profile, struct parameters *parameters,
                                   void **out)
{
    TRY(parameters_expect_none(parameters));
    *out = timeline_create(profile);
    return NULL;
}

static void destroy_timeline(void *timeline)
{
    timeline_destroy(timeline);
}

const struct cache_kind api_timelines = {
    .capacity = 1, make_timeline, destroy_timeline, .has_no_time_limit = true};

static struct error *make_cpu_use(const struct profile *profile, struct parameters *parameters,
                                  void **out)
{
    CLEANUP(query_release) struct query query = {0};
    TRY(parameters_to_query(parameters, &query));
    struct cpu_use *use = NULL;
    TRY(cpu_use_create(profile, &query, &use));
    *out = use;
    return NULL;
}

static void destroy_cpu_use(void *use)
{
    cpu_use_destroy(use);
}

const struct cache_kind api_cpu_uses = {.capacity = 3, make_cpu_use, destroy_cpu_use};

struct scene {
    struct cache_loan timeline_loan, cpu_loan, states_loan;
    const struct timeline *timeline;
    const struct cpu_use *cpu;
    struct viewport viewport;
    const double *peaks_ns; /* By track. */
    struct close_up close_up;
    struct lane_runs runs;
    struct id_map labels; /* Those that were drawn. */
    VEC(uint64_t) label_list;
    struct arena arena;
};

static void scene_release(struct scene *scene)
{
    cache_loan_release(&scene->timeline_loan);
    cache_loan_release(&scene->cpu_loan);
    close_up_release(&scene->close_up);
    cache_loan_release(&scene->states_loan);
    lane_runs_release(&scene->runs);
    id_map_release(&scene->labels);
    vec_release(&scene->label_list);
    arena_release(&scene->arena);
}

static struct error *scene_start(struct api *api, const struct parameters *parameters,
                                 struct scene *out)
{
    TRY(cache_borrow(api->cpu_uses, parameters, &out->cpu_loan));
    TRY(cache_borrow(api->timelines, &(struct parameters){0}, &out->timeline_loan));
    out->cpu = out->cpu_loan.value;
    out->timeline = out->timeline_loan.value;
    return NULL;
}

/* Most counters count, and a whole number is far quicker to write. */
static void write_value(struct json *out, const char *name, double value)
{
    bool is_whole = fabs(value) < 0x1p53 && value == (double)(int64_t)value;
    json_cell(out, name, is_whole ? cell_integer((int64_t)value) : cell_real(value));
}

static bool has_states(const struct tracks *tracks, const struct track *track)
{
    return track->owner.kind == TRACK_THREAD && thread_states_has(tracks->profile, track->owner.id);
}

static void write_track(struct json *out, const struct tracks *tracks, uint32_t id, uint64_t cpu_ns)
{
    const struct track *track = &tracks->list.items[id];
    json_open_object(out, NULL);
    json_count(out, "id", id);
    json_count(out, "parent", track->parent);
    json_text(out, "kind", track_kind_names[track->owner.kind]);
    json_text(out, "name", track->name);
    json_text(out, "filter", track->filter);
    json_seconds(out, "start_s", track->start_ns);
    json_seconds(out, "end_s", track->end_ns);
    json_bool(out, "has_cpu", cpu_use_is_on(track));
    json_seconds(out, "cpu_s", cpu_ns);
    json_bool(out, "has_states", has_states(tracks, track));
    json_bool(out, "has_markers", track->markers.count > 0);
    json_count(out, "lanes", track->spans.lanes.count);
    json_count(out, "count", track->spans.count);
    json_count(out, "hidden", track->spans.hidden_count);
    json_cell(out, "slow_s",
              track->slow_ns ? cell_duration((int64_t)track->slow_ns) : (struct cell){0});
    write_value(out, "min", track->plot.whole.min);
    write_value(out, "max", track->plot.whole.max);
    json_close_object(out);
}

static void write_tracks(struct json *out, const struct scene *scene)
{
    const struct tracks *tracks = &scene->timeline->tracks;
    CLEANUP(memory_cleanup) uint64_t *totals_ns = cpu_use_totals_ns(scene->cpu, tracks);
    CLEANUP(memory_cleanup) bool *is_shown = memory_alloc(tracks->list.count, sizeof(bool));
    for (size_t id = tracks->list.count - 1; id > 0; id--) {
        const struct track *track = &tracks->list.items[id];
        is_shown[id] |= track->owner.kind == TRACK_ALL || totals_ns[id] || track->spans.count ||
                        track->markers.count || track->plot.points.count ||
                        has_states(tracks, track);
        is_shown[track->parent] |= is_shown[id];
    }
    CLEANUP(memory_cleanup) uint32_t *order = tracks_in_order(tracks);
    json_open_array(out, "tracks");
    for (const uint32_t *id = order; *id; id++) {
        if (is_shown[*id])
            write_track(out, tracks, *id, totals_ns[*id]);
    }
    json_close_array(out);
}

struct error *api_answer_tracks(struct api *api, struct parameters *parameters, struct json *out)
{
    TRY(parameters_expect_none(parameters));
    CLEANUP(scene_release) struct scene scene = {0};
    TRY(scene_start(api, parameters, &scene));
    json_seconds(out, "duration_s", scene.timeline->tracks.end_ns);
    api_write_warnings(out, scene.timeline->report);
    json_open_array(out, "pauses");
    for (size_t i = 0; i < scene.timeline->pause_count; i++) {
        const struct paused_span *pause = &scene.timeline->pauses[i];
        json_open_object(out, NULL);
        json_seconds(out, "start_s", pause->start_ns);
        json_seconds(out, "duration_s", pause->end_ns - pause->start_ns);
        json_close_object(out);
    }
    json_close_array(out);
    write_tracks(out, &scene);
    return NULL;
}

static void write_cpu(struct json *out, const double *row_ns, const struct viewport *viewport,
                      double peak_ns)
{
    json_open_object(out, "cpu");
    for (size_t i = 0; i < TIME_CLASS_COUNT; i++)
        api_write_percents(out, time_class_name(i), row_ns + i * viewport->width, viewport);
    json_tenths(out, "peak", peak_ns * (1000 / viewport_pixel_ns(viewport)));
    json_close_object(out);
}

/* The numbers of an item. The first two are times, and only a frame has the last. */
enum {
    ITEM_TIME_COUNT = 2,
    ITEM_NUMBER_COUNT = 7
};

static void write_item(struct json *out, const uint64_t *numbers, size_t count)
{
    json_open_array(out, NULL);
    for (size_t i = 0; i < count; i++)
        (i < ITEM_TIME_COUNT ? json_seconds : json_count)(out, NULL, numbers[i]);
    json_close_array(out);
}

/* `lane` may be NULL. */
static void write_lane(struct json *out, const char *name, struct scene *scene,
                       const struct lane *lane, bool of_frames)
{
    scene->runs.list.count = 0;
    if (lane)
        close_up_draw(&scene->close_up, lane, &scene->runs);
    uint64_t latest[ITEM_NUMBER_COUNT] = {0};
    (out->packs_lists ? json_open_packed : json_open_array)(out, name);
    VEC_EACH(run, &scene->runs.list) {
        uint64_t label = run->span.label, duration_ns = run->span.end_ns - run->span.start_ns;
        const uint64_t numbers[ITEM_NUMBER_COUNT] = {
            run->span.start_ns,
            duration_ns,
            of_frames ? label >> 1 : label,
            run->span.id,
            run->count,
            (uint64_t)(report_percent(run->busy_ns, duration_ns) + 0.5),
            of_frames && label & 1,
        };
        if (out->packs_lists)
            json_pack(out, numbers, latest, ITEM_NUMBER_COUNT);
        else
            write_item(out, numbers, ITEM_NUMBER_COUNT - !of_frames);
        if (!of_frames && id_map_intern(&scene->labels, label) > scene->label_list.count)
            VEC_PUSH(&scene->label_list, label);
    }
    (out->packs_lists ? json_close_packed : json_close_array)(out);
}

static void write_plot(struct json *out, struct scene *scene, const struct plot *plot)
{
    size_t width = scene->viewport.width;
    struct plot_range *ranges = ARENA_ARRAY(&scene->arena, struct plot_range, width);
    plot_draw(plot, &scene->viewport, ranges);
    json_open_object(out, "counter");
    json_open_array(out, "min");
    for (size_t pixel = 0; pixel < width; pixel++)
        write_value(out, NULL, ranges[pixel].min);
    json_close_array(out);
    json_open_array(out, "max");
    for (size_t pixel = 0; pixel < width; pixel++)
        write_value(out, NULL, ranges[pixel].max);
    json_close_array(out);
    json_open_array(out, "last");
    for (size_t pixel = 0; pixel < width; pixel++)
        write_value(out, NULL, ranges[pixel].last);
    json_close_array(out);
    json_close_object(out);
}

static void write_drawing(struct json *out, struct scene *scene, uint32_t id, const double *cpu_ns)
{
    const struct track *track = &scene->timeline->tracks.list.items[id];
    json_open_object(out, NULL);
    json_count(out, "id", id);
    if (cpu_ns)
        write_cpu(out, cpu_ns, &scene->viewport, scene->peaks_ns[id]);
    else
        json_null(out, "cpu");
    if (has_states(&scene->timeline->tracks, track))
        wait_api_write_states(out, scene->states_loan.value, track->owner.id, &scene->viewport);
    else
        json_null(out, "states");
    json_open_array(out, "lanes");
    VEC_EACH(lane, &track->spans.lanes)
        write_lane(out, NULL, scene, lane, track->owner.kind == TRACK_FRAMES);
    json_close_array(out);
    /* They take no time, so one lane has room for all. */
    write_lane(out, "markers", scene,
               track->markers.lanes.count ? track->markers.lanes.items : NULL, false);
    if (track->owner.kind == TRACK_COUNTER)
        write_plot(out, scene, &track->plot);
    else
        json_null(out, "counter");
    json_close_object(out);
}

static void write_names(struct json *out, struct scene *scene)
{
    json_open_object(out, "names");
    VEC_EACH(label, &scene->label_list) {
        const struct timeline_name *name = &scene->timeline->names.items[*label];
        json_open_object(out, arena_printf(&scene->arena, "%" PRIu64, *label));
        json_text(out, "name", name->name);
        json_cell(out, "domain", annotation_text_cell(scene->timeline->profile, name->domain));
        json_close_object(out);
    }
    json_close_object(out);
}

/* Ends `out` with 0. */
static struct error *parse_track_ids(const char *list, struct scene *scene,
                                     uint32_t out[TRACK_LIMIT + 1])
{
    size_t count = 0;
    for (const char *at = list; *at; at += *at == ',') {
        size_t length = strcspn(at, ",");
        if (count == TRACK_LIMIT)
            return error_new(ERROR_USAGE, "ask for at most %d tracks at once", TRACK_LIMIT);
        uint64_t id = 0;
        TRY(option_parse_count("tracks", arena_copy(&scene->arena, at, length), 1,
                               scene->timeline->tracks.list.count - 1, &id));
        out[count++] = (uint32_t)id;
        at += length;
    }
    out[count] = 0;
    return NULL;
}

static struct error *take_viewport(struct parameters *parameters, uint64_t run_ns,
                                   struct viewport *out)
{
    struct query range = {.to_ns = MAX(run_ns, 1)};
    uint64_t width = DEFAULT_WIDTH;
    TRY(parameters_take_option(parameters, "from", &range));
    TRY(parameters_take_option(parameters, "to", &range));
    TRY(parameters_take_count(parameters, "width", 1, WIDTH_LIMIT, &width));
    *out = (struct viewport){range.from_ns, MIN(range.to_ns, TIMELINE_END_NS), width};
    return out->from_ns < out->to_ns ? NULL : error_new(ERROR_USAGE, "from must be before to");
}

struct error *api_answer_timeline(struct api *api, struct parameters *parameters, struct json *out)
{
    CLEANUP(scene_release) struct scene scene = {0};
    TRY(take_viewport(parameters, trust_run_ns(api->profile), &scene.viewport));
    const char *list = parameters_take(parameters, "tracks");
    unsigned is_packed = false;
    TRY(parameters_take_choice(parameters, "packed", "off|on", &is_packed));
    out->packs_lists = is_packed;
    TRY(scene_start(api, parameters, &scene));
    if (wait_rows_exist(api->profile))
        TRY(cache_borrow(api->thread_states, &(struct parameters){0}, &scene.states_loan));
    uint32_t ids[TRACK_LIMIT + 1];
    TRY(parse_track_ids(list ? list : "1", &scene, ids));
    close_up_read(scene.timeline, &scene.viewport, ids, &scene.close_up);

    const struct tracks *tracks = &scene.timeline->tracks;
    double **rows_ns = ARENA_ARRAY(&scene.arena, double *, tracks->list.count);
    for (const uint32_t *id = ids; *id; id++) {
        if (cpu_use_is_on(&tracks->list.items[*id]))
            rows_ns[*id] =
                ARENA_ARRAY(&scene.arena, double, TIME_CLASS_COUNT *scene.viewport.width);
    }
    cpu_peaks_prepare(tracks, &scene.viewport, rows_ns, &scene.arena);
    cpu_use_draw(scene.cpu, tracks, &scene.viewport, rows_ns);
    scene.peaks_ns = cpu_peaks_ns(tracks, &scene.viewport, rows_ns, &scene.arena);

    json_seconds(out, "from_s", scene.viewport.from_ns);
    json_seconds(out, "to_s", scene.viewport.to_ns);
    json_count(out, "width", scene.viewport.width);
    api_write_warnings(out, cpu_use_report(scene.cpu));
    json_open_array(out, "tracks");
    for (const uint32_t *id = ids; *id; id++)
        write_drawing(out, &scene, *id, rows_ns[*id]);
    json_close_array(out);
    write_names(out, &scene);
    return NULL;
}
