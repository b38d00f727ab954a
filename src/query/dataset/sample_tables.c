/* sample_tables.c: the tables whose rows have a stack: samples, the time without any, and waits. */
#include "query/dataset/cells.h"
#include "query/waits/wait_names.h"
#include "query/waits/wait_rows.h"

static void pick(struct dataset *data, const struct profile_scan *scan, size_t block, size_t row,
                 bool wants_taken, struct data_chunk *out)
{
    const struct sample_row *stored = (const struct sample_row *)scan->rows + row;
    struct picked_sample picked;
    if (sample_was_taken(stored) != wants_taken ||
        !sample_picker_pick(&data->samples, scan->part, stored, &picked))
        return;
    picked.number = data->sample_numbers[block] + row;
    text_append(&out->records, &picked, sizeof picked);
}

static void take_sample(struct dataset *data, const struct profile_scan *scan, size_t block,
                        size_t row, struct data_chunk *out)
{
    pick(data, scan, block, row, true, out);
}

static void take_unsampled(struct dataset *data, const struct profile_scan *scan, size_t block,
                           size_t row, struct data_chunk *out)
{
    pick(data, scan, block, row, false, out);
}

/* The whole tree comes first, so that an id does not depend on what was asked. */
static uint32_t node_of(struct dataset *data, uint32_t stack, uint32_t skid)
{
    stack_tree_add_all(&data->stacks);
    return stack_tree_node(&data->stacks, stack, skid);
}

static struct cell function_cell(struct dataset *data, uint32_t stack, uint32_t skid)
{
    uint32_t node = node_of(data, stack, skid);
    return id_cell(data->stacks.nodes.items[node].function);
}

static struct cell cpu_time_cell(const struct dataset *data, const struct sample_row *row)
{
    return cell_duration((int64_t)sample_cpu_ns(ROW_OF(data, TABLE_EVENTS, event, 0), row));
}

static struct cell class_cell(const struct dataset *data, const struct sample_row *row)
{
    return cell_text(time_class_name(time_classes_of_stack(&data->classes, row->stack)));
}

static const struct data_access_row *access_of(const struct dataset *data,
                                               const struct picked_sample *sample)
{
    return ROW_OF(data, TABLE_DATA_ACCESSES, data_access, sample->row.data_access);
}

#define UNSAMPLED_COLUMNS(X, t)                                                                  \
    X(t, id, INTEGER, ID_RISES, id_cell(row->number))                                            \
    X(t, time_s, REAL, NO_ID, cell_duration((int64_t)row->row.time_ns))                          \
    X(t, cpu_s, REAL, NO_ID, cpu_time_cell(data, &row->row))                                     \
    X(t, event, TEXT, NO_ID, text_cell(ROW_OF(data, TABLE_EVENTS, event, row->row.event)->name)) \
    X(t, weight, INTEGER, NO_ID, cell_integer((int64_t)row->row.weight))                         \
    X(t, thread_id, INTEGER, ID_OF_MANY, id_cell(row->row.thread))                               \
    X(t, stack_id, INTEGER, ID_OF_MANY, id_cell(node_of(data, row->row.stack, row->skid)))       \
    X(t, function_id, INTEGER, ID_OF_MANY, function_cell(data, row->row.stack, row->skid))       \
    X(t, task_id, INTEGER, ID_OF_MANY, id_cell(dataset_task_of(data, row->row.task_stack)))      \
    X(t, fiber, TEXT, NO_ID, fiber_cell(data, row->row.fiber))

#define SAMPLE_COLUMNS(X, t)                                                              \
    UNSAMPLED_COLUMNS(X, t)                                                               \
    X(t, cpu, INTEGER, NO_ID,                                                             \
      row->row.cpu == SAMPLE_CPU_UNKNOWN ? (struct cell){0} : cell_integer(row->row.cpu)) \
    X(t, class, TEXT, NO_ID, class_cell(data, &row->row))                                 \
    X(t, data_address, TEXT, NO_ID, address_cell(data, access_of(data, row)->data_vaddr)) \
    X(t, latency, INTEGER, NO_ID, id_cell(access_of(data, row)->latency_cycles))

DEFINE_DATA_TABLE(samples, struct picked_sample, SAMPLE_COLUMNS, "One row for each sample",
                  TABLE_SAMPLES, .take = take_sample);
DEFINE_DATA_TABLE(unsampled, struct picked_sample, UNSAMPLED_COLUMNS,
                  "Time and counts that no sample stands for, such as [kernel]", TABLE_SAMPLES,
                  .take = take_unsampled);

static void take_wait(struct dataset *data, const struct profile_scan *scan, size_t block,
                      size_t row, struct data_chunk *out)
{
    (void)block;
    struct wait_row wait = ((const struct wait_row *)scan->rows)[row];
    if (!wait_rows_cut_to_range(scan, &wait))
        return;
    struct sample_row sample = wait_rows_as_sample(&wait);
    if (sample_picker_passes(&data->samples, &sample, 0))
        text_append(&out->records, &wait, sizeof wait);
}

#define WAIT_COLUMNS(X, t)                                                                  \
    X(t, start_s, REAL, NO_ID, cell_duration((int64_t)row->start_ns))                       \
    X(t, duration_s, REAL, NO_ID, cell_duration((int64_t)row->duration_ns))                 \
    X(t, wait_s, REAL, NO_ID, cell_duration((int64_t)row->wait_ns))                         \
    X(t, ready_s, REAL, NO_ID, cell_duration((int64_t)row->ready_ns))                       \
    X(t, count, INTEGER, NO_ID, cell_integer(row->count))                                   \
    X(t, reason, TEXT, NO_ID, text_cell(row->wait_ns ? wait_reason_name(row->reason) : "")) \
    X(t, object, TEXT, NO_ID,                                                               \
      text_cell(wait_object_name(data->profile, row->object, &data->cell_texts)))           \
    X(t, thread_id, INTEGER, ID_OF_MANY, id_cell(row->thread))                              \
    X(t, stack_id, INTEGER, ID_OF_MANY, id_cell(node_of(data, row->stack, 0)))              \
    X(t, function_id, INTEGER, ID_OF_MANY, function_cell(data, row->stack, 0))              \
    X(t, task_id, INTEGER, ID_OF_MANY, id_cell(dataset_task_of(data, row->task_stack)))     \
    X(t, fiber, TEXT, NO_ID, fiber_cell(data, row->fiber))                                  \
    X(t, holder_thread_id, INTEGER, ID_OF_MANY, id_cell(row->holder))                       \
    X(t, holder_stack_id, INTEGER, ID_OF_MANY,                                              \
      id_cell(row->holder_stack ? node_of(data, row->holder_stack, 0) : 0))                 \
    X(t, holder_evidence, TEXT, NO_ID,                                                      \
      text_cell(row->holder_stack ? wait_holder_evidence(row) : ""))                        \
    X(t, merged, INTEGER, NO_ID, cell_integer((row->flags & WAIT_MERGED) != 0))             \
    X(t, estimated, INTEGER, NO_ID, cell_integer((row->flags & WAIT_ESTIMATED) != 0))

DEFINE_DATA_TABLE(waits, struct wait_row, WAIT_COLUMNS,
                  "Time off the CPU, from --analysis threading", TABLE_WAITS, .take = take_wait);
