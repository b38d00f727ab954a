/* trace_annotations.c: tasks, frames, markers, counters, metadata and relations as trace events. */
#include <math.h>

#include "base/memory.h"
#include "export/trace.h"
#include "query/annotations/task_metadata.h"
#include "query/dataset/cells.h"

struct writer {
    struct trace *trace;
    struct dataset *data;
    /* What is exported has all of its metadata, whenever and wherever that was added. */
    struct query unfiltered_query;
    struct dataset unfiltered;
    struct table_cursor metadata;
    size_t owner_column;
    size_t *last_places; /* By key: where it last came among one owner's values. */
    uint64_t flow_count;
};

static void writer_release(struct writer *writer)
{
    table_cursor_release(&writer->metadata);
    dataset_release(&writer->unfiltered);
    memory_cleanup(&writer->last_places);
}

static const char *category_of(const struct writer *writer, uint32_t domain, const char *otherwise)
{
    return domain ? annotation_text(writer->data->profile, domain) : otherwise;
}

static void write_value(struct writer *writer, const char *name, const struct metadata_row *row)
{
    CLEANUP(arena_release) struct arena arena = {0};
    json_cell(&writer->trace->json, name,
              row->type == VALUE_TEXT ? cell_text(row->text)
                                      : number_cell(row->type, row->number, &arena));
}

/* A key that comes twice has its later value. */
static void write_arguments(struct writer *writer, uint64_t id)
{
    json_count(&writer->trace->json, "instance_id", id);
    size_t count = 0;
    const struct metadata_row *row = NULL;
    table_cursor_seek(&writer->metadata, writer->owner_column, id);
    while ((row = table_cursor_next(&writer->metadata)))
        writer->last_places[row->key] = count++;
    if (count == 0)
        return;
    table_cursor_seek(&writer->metadata, writer->owner_column, id);
    for (size_t place = 0; (row = table_cursor_next(&writer->metadata)); place++) {
        if (writer->last_places[row->key] == place)
            write_value(writer, annotation_name(writer->data->profile, row->key), row);
    }
}

static bool nests(const struct writer *writer, const struct task_row *task)
{
    return writer->data->types.rows[task->type].kind == TASK_KIND_TASK;
}

static struct trace_place place_of_task(struct writer *writer, const struct task_row *task)
{
    if (task->track)
        return trace_lane(writer->trace, LANE_TRACK, task->track, task->thread);
    if (task->fiber)
        return trace_lane(writer->trace, LANE_FIBER, task->fiber, task->thread);
    return trace_thread(writer->trace, task->thread);
}

static struct trace_event event_of_task(struct writer *writer, const struct task_row *task)
{
    const struct task_type_row *type = &writer->data->types.rows[task->type];
    return (struct trace_event){"i", category_of(writer, type->domain, task_kind_name(type->kind)),
                                writer->data->types.names[task->type], place_of_task(writer, task),
                                task->start_ns};
}

static void write_task(struct writer *writer, const void *record)
{
    const struct task_row *task = record;
    struct json *json = &writer->trace->json;
    const struct trace_slice slice = {event_of_task(writer, task), task->duration_ns,
                                      nests(writer, task) ? 0 : task->id};
    trace_open_slice(writer->trace, &slice);
    if (task->parent)
        json_count(json, "parent_instance_id", task->parent);
    if (task->group)
        json_text(json, "task_group", annotation_text(writer->data->profile, task->group));
    if (task->flags & TASK_UNENDED)
        json_bool(json, "unended", true);
    write_arguments(writer, task->id);
    trace_close_slice(writer->trace, &slice);
}

static void open_instant(struct writer *writer, const struct trace_event *event, uint32_t scope)
{
    trace_open(writer->trace, event);
    json_text(&writer->trace->json, "s",
              scope == SCOPE_GLOBAL    ? "g"
              : scope == SCOPE_PROCESS ? "p"
                                       : "t");
    json_open_object(&writer->trace->json, "args");
}

static void close_with_arguments(struct writer *writer)
{
    json_close_object(&writer->trace->json);
    trace_close(writer->trace);
}

static void write_group(struct writer *writer, const void *record)
{
    const struct task_row *group = record;
    const struct trace_event event = event_of_task(writer, group);
    open_instant(writer, &event, SCOPE_THREAD);
    write_arguments(writer, group->id);
    close_with_arguments(writer);
}

static struct trace_place place_of_marker(struct writer *writer, const struct marker_row *marker)
{
    return marker->track ? trace_lane(writer->trace, LANE_TRACK, marker->track, marker->thread)
                         : trace_thread(writer->trace, marker->thread);
}

static void write_marker(struct writer *writer, const void *record)
{
    const struct marker_row *marker = record;
    const struct trace_event event = {"i", category_of(writer, marker->domain, "marker"),
                                      annotation_name(writer->data->profile, marker->name),
                                      place_of_marker(writer, marker), marker->time_ns};
    open_instant(writer, &event, marker->scope);
    write_arguments(writer, marker->id);
    close_with_arguments(writer);
}

/* Viewers give each name a row, so the name holds the domain and not the number. */
static void write_frame(struct writer *writer, const void *record)
{
    const struct frame_row *frame = record;
    CLEANUP(text_release) struct text name = {0};
    text_printf(&name, "%s frame", annotation_name(writer->data->profile, frame->domain));
    const struct trace_slice slice = {
        {NULL, "frame", name.data, trace_process(writer->trace, frame->process), frame->start_ns},
        frame->duration_ns,
        frame->id};
    trace_open_slice(writer->trace, &slice);
    json_count(&writer->trace->json, "frame", frame->number);
    if (frame->flags & TASK_UNENDED)
        json_bool(&writer->trace->json, "unended", true);
    write_arguments(writer, frame->id);
    trace_close_slice(writer->trace, &slice);
}

/* The series is named for the domain, which keeps counters of one name apart. A plot has no place
 * for a value that is not finite. */
static void write_counter_value(struct writer *writer, const void *record)
{
    const struct counter_value_row *value = record;
    double magnitude = (double)counter_magnitude(value);
    if (!isfinite(magnitude))
        return;
    const struct counter_row *counter =
        ROW_OF(writer->data, TABLE_COUNTERS, counter, value->counter);
    CLEANUP(arena_release) struct arena arena = {0};
    struct cell cell = number_cell(value->type, value->number, &arena);
    trace_open(writer->trace, &(struct trace_event){
                                  "C", category_of(writer, counter->domain, "counter"),
                                  annotation_name(writer->data->profile, counter->name),
                                  trace_process(writer->trace, counter->process), value->time_ns});
    json_open_object(&writer->trace->json, "args");
    json_cell(&writer->trace->json, category_of(writer, counter->domain, "value"),
              cell.type == CELL_TEXT ? cell_real(magnitude) : cell);
    close_with_arguments(writer);
}

/* An instance's metadata is in its arguments. */
static void write_other_metadata(struct writer *writer, const void *record)
{
    const struct metadata_row *row = record;
    if (row->scope == SCOPE_TASK && row->owner)
        return;
    const struct trace_event event = {"i", "metadata",
                                      annotation_name(writer->data->profile, row->key),
                                      trace_thread(writer->trace, row->thread), row->time_ns};
    open_instant(writer, &event, row->scope);
    write_value(writer, "value", row);
    json_text(&writer->trace->json, "scope", annotation_scope_name(row->scope));
    size_t column = data_table_column(&metadata_table, "owner_name");
    struct cell owner = data_table_cell(writer->data, &metadata_table, row, column);
    if (owner.type != CELL_EMPTY)
        json_cell(&writer->trace->json, "owner", owner);
    close_with_arguments(writer);
}

static void write_table(struct writer *writer, const struct data_table *table,
                        void (*write)(struct writer *writer, const void *record))
{
    CLEANUP(table_cursor_release) struct table_cursor rows = table_cursor_for(writer->data, table);
    while (table_cursor_next(&rows))
        write(writer, rows.record);
}

/* Where an instance begins. An arrow can end only at a slice of a thread. */
struct flow_end {
    struct trace_place place;
    uint64_t time_ns;
    bool is_slice;
};

static const void *find(struct writer *writer, const struct data_table *table, uint64_t id,
                        struct table_cursor *cursor)
{
    table_cursor_release(cursor);
    *cursor = table_cursor_for(writer->data, table);
    table_cursor_seek(cursor, data_table_column(table, "id"), id);
    return table_cursor_next(cursor);
}

/* False if the instance is not exported. */
static bool find_end(struct writer *writer, uint64_t id, struct flow_end *out)
{
    CLEANUP(table_cursor_release) struct table_cursor cursor = {0};
    const struct task_row *task = find(writer, &tasks_table, id, &cursor);
    if (task || (task = find(writer, &task_groups_table, id, &cursor))) {
        *out = (struct flow_end){place_of_task(writer, task), task->start_ns, nests(writer, task)};
        return true;
    }
    const struct marker_row *marker = find(writer, &markers_table, id, &cursor);
    if (marker) {
        *out = (struct flow_end){place_of_marker(writer, marker), marker->time_ns, false};
        return true;
    }
    const struct frame_row *frame = find(writer, &itt_frames_table, id, &cursor);
    if (frame)
        *out =
            (struct flow_end){trace_process(writer->trace, frame->process), frame->start_ns, false};
    return frame != NULL;
}

static void write_flow_end(struct writer *writer, const struct relation_row *relation,
                           const struct flow_end *end, bool is_start)
{
    struct trace *trace = writer->trace;
    struct trace_event event = {is_start ? "s" : "f", "relation",
                                annotation_relation_name(relation->kind), end->place, end->time_ns};
    if (!end->is_slice) {
        const struct trace_slice anchor = {.start = event};
        trace_open_slice(trace, &anchor);
        trace_close_slice(trace, &anchor);
    }
    trace_open(trace, &event);
    trace_id(trace, writer->flow_count);
    if (!is_start)
        json_text(&trace->json, "bp", "e");
    json_open_object(&trace->json, "args");
    json_count(&trace->json, "head_id", relation->head);
    json_count(&trace->json, "tail_id", relation->tail);
    close_with_arguments(writer);
}

/* Viewers drop an arrow that points back in time. */
static void write_relation(struct writer *writer, const void *record)
{
    const struct relation_row *relation = record;
    struct flow_end head, tail;
    if (!find_end(writer, relation->head, &head) || !find_end(writer, relation->tail, &tail))
        return;
    writer->flow_count++;
    bool head_is_first = head.time_ns < tail.time_ns;
    write_flow_end(writer, relation, head_is_first ? &head : &tail, true);
    write_flow_end(writer, relation, head_is_first ? &tail : &head, false);
}

struct error *trace_write_annotations(struct trace *trace)
{
    const struct export_job *job = trace->job;
    CLEANUP(writer_release)
    struct writer writer = {
        trace,
        &trace->data,
        .unfiltered_query = {.view = job->query->view},
        .owner_column = data_table_column(&metadata_table, "task_id"),
        .last_places =
            memory_alloc((size_t)profile_count(job->profile, TABLE_STRINGS) + 1, sizeof(size_t)),
    };
    TRY(dataset_start(job->profile, &writer.unfiltered_query, TREE_BY_FUNCTION, job->report,
                      &writer.unfiltered));
    writer.metadata = table_cursor_for(&writer.unfiltered, &metadata_table);
    write_table(&writer, &tasks_table, write_task);
    write_table(&writer, &task_groups_table, write_group);
    write_table(&writer, &itt_frames_table, write_frame);
    write_table(&writer, &markers_table, write_marker);
    write_table(&writer, &counters_table, write_counter_value);
    write_table(&writer, &metadata_table, write_other_metadata);
    write_table(&writer, &relations_table,
                write_relation); /* After the slices that they bind to. */
    dataset_warn(&writer.unfiltered);
    return NULL;
}
