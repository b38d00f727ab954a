/* run_tables.c: the tables that describe a run: threads, processes and properties. */
#include "profile/job_clock.h"
#include "query/dataset/cells.h"

static const struct thread_row *thread_of(const struct dataset *data, const uint32_t *id)
{
    return ROW_OF(data, TABLE_THREADS, thread, *id);
}

static const struct process_row *process_of(const struct dataset *data, const uint32_t *id)
{
    return ROW_OF(data, TABLE_PROCESSES, process, *id);
}

static const struct profile_part *part_of(const struct dataset *data, const uint32_t *process)
{
    return profile_part_of(data->profile, TABLE_PROCESSES, *process);
}

static struct cell moment_cell(const struct dataset *data, const uint32_t *process,
                               uint64_t time_ns)
{
    return time_ns ? cell_duration((int64_t)profile_part_time(part_of(data, process), time_ns))
                   : (struct cell){0};
}

static struct cell thread_moment_cell(const struct dataset *data, const uint32_t *id, bool is_end)
{
    const struct thread_row *thread = thread_of(data, id);
    return moment_cell(data, &thread->process, is_end ? thread->end_ns : thread->start_ns);
}

static uint32_t count_threads(struct dataset *data)
{
    return profile_count(data->profile, TABLE_THREADS);
}

#define THREAD_COLUMNS(X, t)                                                     \
    X(t, id, INTEGER, ID_RISES, id_cell(*row))                                   \
    X(t, name, TEXT, NO_ID, cell_text(thread_of(data, row)->name))               \
    X(t, tid, INTEGER, ID_OF_FEW, cell_integer(thread_of(data, row)->tid))       \
    X(t, process_id, INTEGER, ID_OF_FEW, id_cell(thread_of(data, row)->process)) \
    X(t, start_s, REAL, NO_ID, thread_moment_cell(data, row, false))             \
    X(t, end_s, REAL, NO_ID, thread_moment_cell(data, row, true))

DEFINE_DATA_TABLE(threads, uint32_t, THREAD_COLUMNS, "One row for each thread", TABLE_THREADS,
                  .count = count_threads);

static uint32_t count_processes(struct dataset *data)
{
    return profile_count(data->profile, TABLE_PROCESSES);
}

static struct cell rank_cell(const struct profile_part *part)
{
    return *profile_part_job(part) ? cell_integer(profile_part_rank(part)) : (struct cell){0};
}

static struct cell part_cell(const struct dataset *data, const uint32_t *process)
{
    size_t count = 0;
    return cell_integer(part_of(data, process) - profile_parts(data->profile, &count));
}

#define PROCESS_COLUMNS(X, t)                                                           \
    X(t, id, INTEGER, ID_RISES, id_cell(*row))                                          \
    X(t, name, TEXT, NO_ID, cell_text(process_of(data, row)->name))                     \
    X(t, pid, INTEGER, ID_OF_FEW, cell_integer(process_of(data, row)->pid))             \
    X(t, parent_id, INTEGER, ID_OF_FEW, id_cell(process_of(data, row)->parent))         \
    X(t, part, INTEGER, ID_OF_FEW, part_cell(data, row))                                \
    X(t, host, TEXT, NO_ID,                                                             \
      text_cell(store_reader_property(part_of(data, row)->reader, PROPERTY_HOST)))      \
    X(t, rank, INTEGER, NO_ID, rank_cell(part_of(data, row)))                           \
    X(t, start_s, REAL, NO_ID, moment_cell(data, row, process_of(data, row)->start_ns)) \
    X(t, end_s, REAL, NO_ID, moment_cell(data, row, process_of(data, row)->end_ns))

DEFINE_DATA_TABLE(processes, uint32_t, PROCESS_COLUMNS, "One row for each program in a process",
                  TABLE_PROCESSES, .count = count_processes);

static uint32_t count_properties(struct dataset *data)
{
    return (uint32_t)data->properties.count;
}

#define PROPERTY_COLUMNS(X, t)                                                          \
    X(t, part, INTEGER, ID_OF_FEW, cell_integer(data->properties.items[*row - 1].part)) \
    X(t, name, TEXT, NO_ID, cell_text(data->properties.items[*row - 1].name))           \
    X(t, value, ANY, NO_ID, data->properties.items[*row - 1].value)

DEFINE_DATA_TABLE(properties, uint32_t, PROPERTY_COLUMNS,
                  "Facts about each recording, and its counters of loss", TABLE_STATISTICS,
                  .count = count_properties);
