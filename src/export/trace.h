/* trace.h: writes the events of a Chrome trace, and gives each its process and thread there. Those
 * keep the system's ids, unless another part of the profile has them. */
#pragma once

#include "export/export.h"
#include "query/dataset/table_cursor.h"
#include "render/json_writer.h"

struct trace_place {
    uint32_t pid, tid;
};

/* The rows of a process that are no thread. */
enum lane_kind {
    LANE_STATES,
    LANE_FIBER,
    LANE_TRACK,
    LANE_KIND_COUNT
};

struct trace {
    struct export_job *job;
    struct dataset data;
    struct json json;

    struct trace_place *places; /* By thread. */
    uint32_t *pids;             /* By process. */
    bool *has_thread, *has_process;
    struct id_map parts_by_id, stand_ins, lanes[LANE_KIND_COUNT];
    uint32_t spare_id;
};

/* Release `out` also after a failure. */
struct error *trace_start(struct export_job *job, struct trace *out);
void trace_release(struct trace *trace);

/* Ask for a place before an event is opened: a new lane writes its name. */
struct trace_place trace_thread(struct trace *trace, uint32_t thread);
struct trace_place trace_process(struct trace *trace, uint32_t process);
/* `id` is that of a thread, fiber or track, and `thread` gives the process. */
struct trace_place trace_lane(struct trace *trace, enum lane_kind kind, uint32_t id,
                              uint32_t thread);
/* Of the threads and processes that were asked for. */
void trace_write_names(struct trace *trace);

struct trace_event {
    const char *phase, *category, *name;
    struct trace_place place;
    uint64_t time_ns;
};

/* Further members may be written to trace->json before it is closed. */
void trace_open(struct trace *trace, const struct trace_event *event);
void trace_close(struct trace *trace);
/* Members that some phases have. */
void trace_time(struct trace *trace, const char *name, uint64_t time_ns);
void trace_id(struct trace *trace, uint64_t id);

/* Slices that nest are whole events. One that may overlap others has an `async_id`, and is a pair
 * of events. The members written between these two calls are its arguments. */
struct trace_slice {
    struct trace_event start; /* Without a phase. */
    uint64_t duration_ns, async_id;
};

void trace_open_slice(struct trace *trace, const struct trace_slice *slice);
void trace_close_slice(struct trace *trace, const struct trace_slice *slice);

/* The kinds of events. Each has its own trace_NAME.c. */
struct error *trace_write_annotations(struct trace *trace);
struct error *trace_write_states(struct trace *trace);
struct error *trace_write_profiles(struct trace *trace);
