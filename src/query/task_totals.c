#include "query/task_totals.h"

#include <inttypes.h>

#include "base/memory.h"
#include "query/call_tree.h"
#include "query/trust.h"

/* The row of each instance that has samples. */
struct sampled_tasks {
    struct id_map positions; /* By instance id. */
    uint32_t *rows;          /* By position. */
    uint32_t *by_task_stack; /* Positions. */
};

static void sampled_tasks_start(const struct profile *profile, struct sampled_tasks *out)
{
    const struct task_stack_row *stacks = profile_rows(profile, TABLE_TASK_STACKS);
    size_t count = profile_count(profile, TABLE_TASK_STACKS);
    out->by_task_stack = memory_alloc(count + 1, sizeof(uint32_t));
    for (uint32_t id = 1; id <= count; id++) {
        const struct profile_part *part = profile_part_of(profile, TABLE_TASK_STACKS, id);
        out->by_task_stack[id] =
            id_map_intern(&out->positions, annotation_id(profile, part, stacks[id].task));
    }
    out->rows = memory_alloc(out->positions.count + 1, sizeof(uint32_t));
}

static void sampled_tasks_release(struct sampled_tasks *sampled)
{
    id_map_release(&sampled->positions);
    memory_cleanup(&sampled->rows);
    memory_cleanup(&sampled->by_task_stack);
}

/* The task stacks as a tree, with the CPU time from the start of the range on. */
static void weigh_task_stacks(const struct annotation_scan *scan, struct call_tree *out)
{
    const struct profile *profile = scan->blocks.profile;
    const struct task_stack_row *stacks = profile_rows(profile, TABLE_TASK_STACKS);
    size_t count = profile_count(profile, TABLE_TASK_STACKS);
    VEC_EXTEND(&out->nodes, count + 1);
    struct call_node *nodes = out->nodes.items;
    const struct event_row *events = profile_rows(profile, TABLE_EVENTS);
    CLEANUP(profile_scan_release)
    struct profile_scan samples = {profile, TABLE_SAMPLES, scan->query->from_ns,
                                   .to_ns = UINT64_MAX};
    while (count > 0 && profile_scan_next(&samples)) {
        const struct sample_row *rows = samples.rows;
        for (const struct sample_row *row = rows; row < rows + samples.row_count; row++)
            nodes[row->task_stack].total_ns += sample_cpu_ns(events, row);
    }
    trust_warn_of_damage(&samples, scan->report);
    for (uint32_t id = count; id > 0; id--) {
        struct call_node *parent = &nodes[stacks[id].parent];
        nodes[id].parent = stacks[id].parent;
        nodes[id].next_sibling = parent->first_child;
        parent->first_child = id;
        parent->total_ns += nodes[id].total_ns;
    }
}

static void add_cpu_times(const struct annotation_scan *scan, const struct sampled_tasks *sampled,
                          struct task_totals *totals)
{
    CLEANUP(call_tree_release) struct call_tree tree = {0};
    weigh_task_stacks(scan, &tree);
    CLEANUP(memory_cleanup) uint32_t *rows = memory_alloc(tree.nodes.count, sizeof *rows);
    for (size_t id = 1; id < tree.nodes.count; id++)
        rows[id] = sampled->rows[sampled->by_task_stack[id]];
    CLEANUP(memory_cleanup)
    uint64_t *times_ns = call_tree_count_once(&tree, rows, totals->list.count);
    for (size_t id = 1; id < tree.nodes.count; id++)
        totals->list.items[rows[id]].cpu_ns += times_ns[id];
}

static void add_task(struct task_total *total, const struct annotation *at,
                     const struct task_row *row)
{
    if (total->durations.count == 0 || row->duration_ns > total->durations.max_ns) {
        total->slowest_id = at->id;
        total->slowest_start_ns = at->where.time_ns;
    }
    durations_add(&total->durations, row->duration_ns);
    total->self_ns += task_self_ns(row);
    total->unended_count += (row->flags & TASK_UNENDED) != 0;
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

void task_totals_collect(struct annotation_scan *scan,
                         uint32_t (*row_of)(void *context, const struct annotation *task),
                         void *context, struct task_totals *out)
{
    *out = (struct task_totals){0};
    VEC_EXTEND(&out->list, 1);
    CLEANUP(sampled_tasks_release) struct sampled_tasks sampled = {0};
    sampled_tasks_start(scan->blocks.profile, &sampled);
    while (annotation_scan_next(scan)) {
        uint32_t row = row_of(context, &scan->at);
        if (row >= out->list.count)
            VEC_EXTEND(&out->list, (size_t)row + 1);
        add_task(&out->list.items[row], &scan->at, scan->row);
        sampled.rows[id_map_get(&sampled.positions, scan->at.id)] = row;
    }
    add_cpu_times(scan, &sampled, out);
    tell_limits(out, scan->report);
    annotation_scan_set_title(scan);
}

void task_totals_release(struct task_totals *totals)
{
    VEC_EACH(total, &totals->list)
        durations_release(&total->durations);
    vec_release(&totals->list);
}

void task_total_fill(struct task_total *total, struct cell *cells)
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
