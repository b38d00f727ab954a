#include "query/annotations/task_totals.h"

#include <inttypes.h>

#include "base/memory.h"
#include "query/annotations/task_cpu.h"
#include "query/annotations/task_picks.h"

struct collector {
    struct task_totals *totals;
    struct task_cpu *cpu;
};

static void add_tasks(void *context, const struct pass_block *pass, const uint32_t *rows)
{
    struct collector *collector = context;
    __auto_type totals = &collector->totals->list;
    const struct task_row *tasks = pass->scan->rows;
    for (size_t i = 0, count = pass->scan->row_count; i < count; i++) {
        const struct task_row *task = &tasks[i];
        if (!rows[i])
            continue;
        if (rows[i] >= totals->count)
            VEC_EXTEND(totals, (size_t)rows[i] + 1);
        struct task_total *total = &totals->items[rows[i]];
        if (total->durations.count == 0 || task->duration_ns > total->durations.max_ns)
            total->slowest_place = task_place(pass, i);
        durations_add(&total->durations, task->duration_ns);
        total->self_ns += task_self_ns(task);
        total->unended_count += (task->flags & TASK_UNENDED) != 0;
    }
    task_cpu_add_tasks(collector->cpu, pass, rows);
}

static void note_slowest(void *context, const struct profile_scan *block,
                         const struct task_row *task, uint64_t row)
{
    struct task_total *total = &((struct task_totals *)context)->list.items[row];
    total->slowest_id = annotation_id(block->profile, block->part, task->id);
    total->slowest_start_ns = profile_part_time(block->part, task->start_ns);
}

/* Starts are the slowest column to read, and only these are shown. */
static void find_slowest(const struct annotation_scan *scan, struct task_totals *totals)
{
    CLEANUP(vec_release) task_picks picks = {0};
    for (size_t row = 1; row < totals->list.count; row++) {
        if (totals->list.items[row].durations.count > 0)
            VEC_PUSH(&picks, (struct task_pick){totals->list.items[row].slowest_place, row});
    }
    task_picks_read(scan, &picks, COLUMN_OF(task, id) | COLUMN_OF(task, start_ns), note_slowest,
                    totals);
}

static void tell_limits(const struct task_totals *totals, struct report *report)
{
    uint64_t unended_count = 0;
    bool are_exact = true;
    VEC_EACH(total, &totals->list) {
        unended_count += total->unended_count;
        are_exact &= durations_are_exact(&total->durations);
    }
    if (unended_count)
        report_warn(report,
                    "%" PRIu64
                    " of these tasks never ended, and %s as lasting until the end of the "
                    "thread or the recording.",
                    unended_count, unended_count == 1 ? "counts" : "count");
    if (!are_exact)
        report_warn(report, "The percentiles of over %d instances are right to within 0.05%%.",
                    DURATIONS_EXACT_LIMIT);
}

void task_totals_collect(struct annotation_scan *scan, struct task_classifier classifier,
                         struct task_totals *out)
{
    *out = (struct task_totals){0};
    VEC_EXTEND(&out->list, 1);
    CLEANUP(task_cpu_cleanup) struct task_cpu *cpu = task_cpu_create(scan);
    struct collector collector = {out, cpu};
    const column_set columns = COLUMN_OF(task, duration_ns) | COLUMN_OF(task, nested_ns) |
                               COLUMN_OF(task, id) | COLUMN_OF(task, flags);
    task_walk_run(scan, classifier, (struct task_taker){add_tasks, &collector, columns});
    CLEANUP(memory_cleanup) uint64_t *times_ns = task_cpu_finish(cpu, out->list.count);
    for (size_t row = 1; row < out->list.count; row++)
        out->list.items[row].cpu_ns = times_ns[row];
    find_slowest(scan, out);
    tell_limits(out, scan->report);
    annotation_scan_set_title(scan);
}

void task_totals_release(struct task_totals *totals)
{
    VEC_EACH(total, &totals->list)
        durations_release(&total->durations);
    vec_release(&totals->list);
}

void task_total_fill(const struct task_total *total, struct cell *cells)
{
    *cells++ = cell_integer(total->durations.count);
    *cells++ = cell_duration(total->durations.total_ns);
    *cells++ = cell_duration(total->self_ns);
    *cells++ = cell_duration(total->cpu_ns);
    *cells++ = cell_duration(total->durations.min_ns);
    *cells++ = cell_duration(durations_percentile_ns(&total->durations, 50));
    *cells++ = cell_duration(durations_percentile_ns(&total->durations, 99));
    *cells++ = cell_duration(total->durations.max_ns);
    *cells++ = annotation_id_cell(total->slowest_id);
    *cells++ = cell_duration(total->slowest_start_ns);
    *cells = cell_integer(total->unended_count);
}
