/* annotation_tables.c: the tables of what a program said about itself. */
#include "query/annotations/task_metadata.h"
#include "query/dataset/cells.h"

static uint64_t instance_id(const struct profile_scan *scan, uint64_t id)
{
    return annotation_id(scan->profile, scan->part, id);
}

static const struct task_type_row *type_of(const struct dataset *data, const struct task_row *task)
{
    return &data->types.rows[task->type];
}

/* Groups are few, and are the parents of tasks in any range, so no filter leaves them out. */
static void pick_task(struct dataset *data, const struct profile_scan *scan, size_t row,
                      bool wants_group, struct data_chunk *out)
{
    const struct task_row *stored = (const struct task_row *)scan->rows + row;
    if ((type_of(data, stored)->kind == TASK_KIND_GROUP) != wants_group)
        return;
    struct task_row task = *stored;
    task.start_ns = profile_part_time(scan->part, task.start_ns);
    task.id = instance_id(scan, task.id);
    task.parent = instance_id(scan, task.parent);
    if (wants_group || dataset_keeps(data, TABLE_TASKS, scan, stored, task.start_ns))
        text_append(&out->records, &task, sizeof task);
}

static void take_task(struct dataset *data, const struct profile_scan *scan, size_t block,
                      size_t row, struct data_chunk *out)
{
    (void)block;
    pick_task(data, scan, row, false, out);
}

static void take_group(struct dataset *data, const struct profile_scan *scan, size_t block,
                       size_t row, struct data_chunk *out)
{
    (void)block;
    pick_task(data, scan, row, true, out);
}

#define GROUP_COLUMNS(X, t)                                                  \
    X(t, id, INTEGER, ID_OF_ONE, id_cell(row->id))                           \
    X(t, name, TEXT, NO_ID, cell_text(data->types.names[row->type]))         \
    X(t, domain, TEXT, NO_ID, string_cell(data, type_of(data, row)->domain)) \
    X(t, parent_id, INTEGER, ID_OF_FEW, id_cell(row->parent))                \
    X(t, thread_id, INTEGER, ID_OF_MANY, id_cell(row->thread))               \
    X(t, start_s, REAL, NO_ID, cell_duration((int64_t)row->start_ns))

#define TASK_COLUMNS(X, t)                                                       \
    GROUP_COLUMNS(X, t)                                                          \
    X(t, duration_s, REAL, NO_ID, cell_duration((int64_t)row->duration_ns))      \
    X(t, self_s, REAL, NO_ID, cell_duration((int64_t)task_self_ns(row)))         \
    X(t, kind, TEXT, NO_ID, cell_text(task_kind_name(type_of(data, row)->kind))) \
    X(t, task_group, TEXT, NO_ID, string_cell(data, row->group))                 \
    X(t, track, TEXT, NO_ID, track_cell(data, row->track))                       \
    X(t, fiber, TEXT, NO_ID, fiber_cell(data, row->fiber))                       \
    X(t, ended, INTEGER, NO_ID, cell_integer(!(row->flags & TASK_UNENDED)))

DEFINE_DATA_TABLE(tasks, struct task_row, TASK_COLUMNS, "Each task, event and region that ran",
                  TABLE_TASKS, .take = take_task);
DEFINE_DATA_TABLE(task_groups, struct task_row, GROUP_COLUMNS,
                  "Parents of tasks that have no duration", TABLE_TASKS, .take = take_group);

/* The owner's id is untrusted. */
static uint64_t owner_in(const struct profile_scan *scan, enum table table, uint64_t owner)
{
    bool exists = owner && owner <= store_reader_count(scan->part->reader, table);
    return exists ? owner + scan->part->id_bases[table] : 0;
}

static uint64_t owner_of(const struct profile_scan *scan, const struct metadata_row *row)
{
    switch (row->scope) {
    case SCOPE_TASK:
        return instance_id(scan, row->owner);
    case SCOPE_THREAD:
        return owner_in(scan, TABLE_THREADS, row->owner);
    case SCOPE_PROCESS:
        return owner_in(scan, TABLE_PROCESSES, row->owner);
    case SCOPE_TRACK:
        return owner_in(scan, TABLE_TRACKS, row->owner);
    case SCOPE_COUNTER:
        return owner_in(scan, TABLE_COUNTERS, row->owner);
    default:
        return row->owner;
    }
}

static void take_metadata(struct dataset *data, const struct profile_scan *scan, size_t block,
                          size_t row, struct data_chunk *out)
{
    (void)block;
    const struct metadata_row *stored = (const struct metadata_row *)scan->rows + row;
    struct metadata_row metadata = *stored;
    metadata.time_ns = profile_part_time(scan->part, metadata.time_ns);
    if (!dataset_keeps(data, TABLE_METADATA, scan, stored, metadata.time_ns))
        return;
    metadata.owner = owner_of(scan, stored);
    metadata.text = *stored->text ? arena_copy_string(&out->texts, stored->text) : "";
    out->text_bytes += strlen(stored->text);
    text_append(&out->records, &metadata, sizeof metadata);
}

/* For owners that have no table. */
static struct cell owner_name_cell(struct dataset *data, const struct metadata_row *row)
{
    if (row->scope == SCOPE_TRACK)
        return track_cell(data, (uint32_t)row->owner);
    if (row->scope == SCOPE_COUNTER)
        return name_cell(data, ROW_OF(data, TABLE_COUNTERS, counter, row->owner)->name);
    return address_cell(data, row->scope == SCOPE_SYNC_OBJECT ? row->owner : 0);
}

#define METADATA_VALUE_COLUMNS(X, t)                                                      \
    X(t, task_id, INTEGER, ID_OF_FEW, id_cell(row->scope == SCOPE_TASK ? row->owner : 0)) \
    X(t, key, TEXT, NO_ID, name_cell(data, row->key))                                     \
    X(t, value, ANY, NO_ID, metadata_cell(row, &data->cell_texts))                        \
    X(t, scope, TEXT, NO_ID, cell_text(annotation_scope_name(row->scope)))                \
    X(t, owner_id, INTEGER, ID_OF_FEW,                                                    \
      id_cell(row->scope >= SCOPE_PROCESS && row->scope <= SCOPE_TASK ? row->owner : 0))  \
    X(t, owner_name, TEXT, NO_ID, owner_name_cell(data, row))                             \
    X(t, domain, TEXT, NO_ID, string_cell(data, row->domain))                             \
    X(t, thread_id, INTEGER, ID_OF_MANY, id_cell(row->thread))                            \
    X(t, time_s, REAL, NO_ID, cell_duration((int64_t)row->time_ns))

DEFINE_DATA_TABLE(metadata, struct metadata_row, METADATA_VALUE_COLUMNS,
                  "Each value attached to a task, thread or other owner", TABLE_METADATA,
                  .take = take_metadata);

static void take_relation(struct dataset *data, const struct profile_scan *scan, size_t block,
                          size_t row, struct data_chunk *out)
{
    (void)block;
    const void *stored = (const char *)scan->rows + row * schema_tables[scan->table].row_bytes;
    struct relation_row relation;
    if (scan->table == TABLE_RELATIONS)
        relation = *(const struct relation_row *)stored;
    else if (!task_parent_relation(stored, &relation))
        return;
    relation.time_ns = profile_part_time(scan->part, relation.time_ns);
    relation.head = instance_id(scan, relation.head);
    relation.tail = instance_id(scan, relation.tail);
    if (dataset_keeps(data, TABLE_RELATIONS, scan, stored, relation.time_ns))
        text_append(&out->records, &relation, sizeof relation);
}

#define RELATION_COLUMNS(X, t)                                                  \
    X(t, head_id, INTEGER, ID_OF_FEW, id_cell(row->head))                       \
    X(t, relation, TEXT, NO_ID, cell_text(annotation_relation_name(row->kind))) \
    X(t, tail_id, INTEGER, ID_OF_FEW, id_cell(row->tail))                       \
    X(t, time_s, REAL, NO_ID, cell_duration((int64_t)row->time_ns))

DEFINE_DATA_TABLE(relations, struct relation_row, RELATION_COLUMNS,
                  "How tasks depend on and belong to each other", TABLE_RELATIONS,
                  .take = take_relation, .also_reads_tasks = true);

static void take_marker(struct dataset *data, const struct profile_scan *scan, size_t block,
                        size_t row, struct data_chunk *out)
{
    (void)block;
    const struct marker_row *stored = (const struct marker_row *)scan->rows + row;
    struct marker_row marker = *stored;
    marker.time_ns = profile_part_time(scan->part, marker.time_ns);
    marker.id = instance_id(scan, marker.id);
    marker.task = instance_id(scan, marker.task);
    if (dataset_keeps(data, TABLE_MARKERS, scan, stored, marker.time_ns))
        text_append(&out->records, &marker, sizeof marker);
}

#define MARKER_COLUMNS(X, t)                                               \
    X(t, id, INTEGER, ID_OF_ONE, id_cell(row->id))                         \
    X(t, name, TEXT, NO_ID, name_cell(data, row->name))                    \
    X(t, domain, TEXT, NO_ID, string_cell(data, row->domain))              \
    X(t, scope, TEXT, NO_ID, cell_text(annotation_scope_name(row->scope))) \
    X(t, time_s, REAL, NO_ID, cell_duration((int64_t)row->time_ns))        \
    X(t, thread_id, INTEGER, ID_OF_MANY, id_cell(row->thread))             \
    X(t, task_id, INTEGER, ID_OF_FEW, id_cell(row->task))                  \
    X(t, track, TEXT, NO_ID, track_cell(data, row->track))

DEFINE_DATA_TABLE(markers, struct marker_row, MARKER_COLUMNS, "One row for each marker",
                  TABLE_MARKERS, .take = take_marker);

static void take_counter_value(struct dataset *data, const struct profile_scan *scan, size_t block,
                               size_t row, struct data_chunk *out)
{
    (void)block;
    const struct counter_value_row *stored = (const struct counter_value_row *)scan->rows + row;
    struct counter_value_row value = *stored;
    value.time_ns = profile_part_time(scan->part, value.time_ns);
    if (dataset_keeps(data, TABLE_COUNTER_VALUES, scan, stored, value.time_ns))
        text_append(&out->records, &value, sizeof value);
}

static const struct counter_row *counter_of(const struct dataset *data,
                                            const struct counter_value_row *value)
{
    return ROW_OF(data, TABLE_COUNTERS, counter, value->counter);
}

#define COUNTER_COLUMNS(X, t)                                                       \
    X(t, name, TEXT, NO_ID, name_cell(data, counter_of(data, row)->name))           \
    X(t, domain, TEXT, NO_ID, string_cell(data, counter_of(data, row)->domain))     \
    X(t, time_s, REAL, NO_ID, cell_duration((int64_t)row->time_ns))                 \
    X(t, value, ANY, NO_ID, number_cell(row->type, row->number, &data->cell_texts)) \
    X(t, process_id, INTEGER, ID_OF_MANY, id_cell(counter_of(data, row)->process))  \
    X(t, thread_id, INTEGER, ID_OF_MANY, id_cell(row->thread))

DEFINE_DATA_TABLE(counters, struct counter_value_row, COUNTER_COLUMNS,
                  "A counter's value after each change", TABLE_COUNTER_VALUES,
                  .take = take_counter_value);

static void take_frame(struct dataset *data, const struct profile_scan *scan, size_t block,
                       size_t row, struct data_chunk *out)
{
    (void)block;
    const struct frame_row *stored = (const struct frame_row *)scan->rows + row;
    struct frame_row frame = *stored;
    frame.start_ns = profile_part_time(scan->part, frame.start_ns);
    frame.id = instance_id(scan, frame.id);
    if (dataset_keeps(data, TABLE_FRAMES, scan, stored, frame.start_ns))
        text_append(&out->records, &frame, sizeof frame);
}

#define ITT_FRAME_COLUMNS(X, t)                                             \
    X(t, id, INTEGER, ID_OF_ONE, id_cell(row->id))                          \
    X(t, domain, TEXT, NO_ID, string_cell(data, row->domain))               \
    X(t, number, INTEGER, NO_ID, cell_integer((int64_t)row->number))        \
    X(t, process_id, INTEGER, ID_OF_MANY, id_cell(row->process))            \
    X(t, start_s, REAL, NO_ID, cell_duration((int64_t)row->start_ns))       \
    X(t, duration_s, REAL, NO_ID, cell_duration((int64_t)row->duration_ns)) \
    X(t, ended, INTEGER, NO_ID, cell_integer(!(row->flags & TASK_UNENDED)))

DEFINE_DATA_TABLE(itt_frames, struct frame_row, ITT_FRAME_COLUMNS,
                  "The frames that the program marked, as a game does", TABLE_FRAMES,
                  .take = take_frame);
