#include "export/trace.h"

#include <inttypes.h>

#include "query/dataset/cells.h"

enum {
    FIRST_SPARE_ID = 100000000, /* Above any that Linux gives. */
    MICROSECOND_DECIMALS = 3,
};

static uint32_t take_spare_id(struct trace *trace)
{
    while (id_map_get(&trace->parts_by_id, ++trace->spare_id))
        continue;
    id_map_put(&trace->parts_by_id, trace->spare_id, UINT32_MAX);
    return trace->spare_id;
}

/* Threads and processes share one series of ids, as a main thread has its process's. */
static uint32_t id_in_trace(struct trace *trace, enum table table, uint32_t row, uint32_t id)
{
    const struct profile *profile = trace->job->profile;
    size_t count = 0;
    uint32_t part = 1 + (profile_part_of(profile, table, row) - profile_parts(profile, &count));
    if (!id_map_get(&trace->parts_by_id, id))
        id_map_put(&trace->parts_by_id, id, part);
    if (id_map_get(&trace->parts_by_id, id) == part)
        return id;
    if (!id_map_get(&trace->stand_ins, id_map_pair(part, id)))
        id_map_put(&trace->stand_ins, id_map_pair(part, id), take_spare_id(trace));
    return id_map_get(&trace->stand_ins, id_map_pair(part, id));
}

struct error *trace_start(struct export_job *job, struct trace *out)
{
    const struct profile *profile = job->profile;
    struct arena *arena = &job->report->arena;
    size_t process_count = (size_t)profile_count(profile, TABLE_PROCESSES) + 1;
    size_t thread_count = (size_t)profile_count(profile, TABLE_THREADS) + 1;
    *out = (struct trace){
        .job = job,
        .places = ARENA_ARRAY(arena, struct trace_place, thread_count),
        .pids = ARENA_ARRAY(arena, uint32_t, process_count),
        .has_thread = ARENA_ARRAY(arena, bool, thread_count),
        .has_process = ARENA_ARRAY(arena, bool, process_count),
        .spare_id = FIRST_SPARE_ID,
    };
    const struct process_row *processes = profile_rows(profile, TABLE_PROCESSES);
    for (uint32_t id = 1; id < process_count; id++)
        out->pids[id] = id_in_trace(out, TABLE_PROCESSES, id, processes[id].pid);
    const struct thread_row *threads = profile_rows(profile, TABLE_THREADS);
    for (uint32_t id = 1; id < thread_count; id++)
        out->places[id] = (struct trace_place){
            out->pids[threads[id].process], id_in_trace(out, TABLE_THREADS, id, threads[id].tid)};
    return dataset_start(profile, job->query, TREE_BY_FUNCTION, job->report, &out->data);
}

void trace_release(struct trace *trace)
{
    dataset_release(&trace->data);
    json_release(&trace->json);
    id_map_release(&trace->parts_by_id);
    id_map_release(&trace->stand_ins);
    for (size_t i = 0; i < LANE_KIND_COUNT; i++)
        id_map_release(&trace->lanes[i]);
}

struct trace_place trace_process(struct trace *trace, uint32_t process)
{
    trace->has_process[process] = true;
    return (struct trace_place){trace->pids[process], trace->pids[process]};
}

struct trace_place trace_thread(struct trace *trace, uint32_t thread)
{
    trace->has_thread[thread] = true;
    trace->has_process[ROW_OF(&trace->data, TABLE_THREADS, thread, thread)->process] = true;
    return trace->places[thread];
}

static void write_name(struct trace *trace, const char *kind, struct trace_place place,
                       const char *name)
{
    trace_open(trace, &(struct trace_event){"M", "__metadata", kind, .place = place});
    json_open_object(&trace->json, "args");
    json_text(&trace->json, "name", name);
    json_close_object(&trace->json);
    trace_close(trace);
}

static const char *lane_name(struct trace *trace, enum lane_kind kind, uint32_t id)
{
    if (kind == LANE_STATES)
        return arena_printf(&trace->job->report->arena, "%s state",
                            export_thread_name(trace->job, id));
    return (kind == LANE_FIBER ? fiber_cell(&trace->data, id) : track_cell(&trace->data, id)).text;
}

struct trace_place trace_lane(struct trace *trace, enum lane_kind kind, uint32_t id,
                              uint32_t thread)
{
    struct trace_place place = trace_thread(trace, thread);
    uint64_t key = id_map_pair(place.pid, id);
    place.tid = id_map_get(&trace->lanes[kind], key);
    if (!place.tid) {
        place.tid = take_spare_id(trace);
        id_map_put(&trace->lanes[kind], key, place.tid);
        write_name(trace, "thread_name", place, lane_name(trace, kind, id));
    }
    return place;
}

/* An exec keeps the ids, and the later name wins. */
void trace_write_names(struct trace *trace)
{
    const struct profile *profile = trace->job->profile;
    const struct key_use use = {.profile = profile, .arena = &trace->job->report->arena};
    const struct thread_row *threads = profile_rows(profile, TABLE_THREADS);
    for (uint32_t id = 1; id <= profile_count(profile, TABLE_PROCESSES); id++) {
        if (trace->has_process[id])
            write_name(trace, "process_name", trace_process(trace, id),
                       process_key.show(&use, id).text);
    }
    for (uint32_t id = 1; id <= profile_count(profile, TABLE_THREADS); id++) {
        if (trace->has_thread[id])
            write_name(trace, "thread_name", trace->places[id], threads[id].name);
    }
}

void trace_time(struct trace *trace, const char *name, uint64_t time_ns)
{
    json_decimal(&trace->json, name, (int64_t)time_ns, MICROSECOND_DECIMALS);
}

void trace_id(struct trace *trace, uint64_t id)
{
    char text[sizeof "0x" + 2 * sizeof id];
    snprintf(text, sizeof text, "0x%" PRIx64, id);
    json_text(&trace->json, "id", text);
}

void trace_open(struct trace *trace, const struct trace_event *event)
{
    struct json *json = &trace->json;
    json_start_line(json);
    json_open_object(json, NULL);
    json_text(json, "ph", event->phase);
    json_text(json, "cat", event->category);
    json_text(json, "name", event->name);
    json_count(json, "pid", event->place.pid);
    json_count(json, "tid", event->place.tid);
    trace_time(trace, "ts", event->time_ns);
}

void trace_close(struct trace *trace)
{
    json_close_object(&trace->json);
    export_output_drain(trace->job->output, &trace->json.text, false);
}

void trace_open_slice(struct trace *trace, const struct trace_slice *slice)
{
    struct trace_event start = slice->start;
    start.phase = slice->async_id ? "b" : "X";
    trace_open(trace, &start);
    if (slice->async_id)
        trace_id(trace, slice->async_id);
    else
        trace_time(trace, "dur", slice->duration_ns);
    json_open_object(&trace->json, "args");
}

void trace_close_slice(struct trace *trace, const struct trace_slice *slice)
{
    json_close_object(&trace->json);
    trace_close(trace);
    if (!slice->async_id)
        return;
    struct trace_event end = slice->start;
    end.phase = "e";
    end.time_ns += slice->duration_ns;
    trace_open(trace, &end);
    trace_id(trace, slice->async_id);
    trace_close(trace);
}
