#include "query/annotations/task_totals.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/memory.h"
#include "profile/block_pass.h"
#include "query/annotations/annotation_facts.h"
#include "query/annotations/task_stack_tree.h"
#include "query/events/event_list.h"
#include "query/events/event_weights.h"
#include "query/trees/call_tree.h"
#include "query/trust.h"

enum {
    SPARSE_TASK_COUNT = 4 * DENSE_MAP_PAGE_KEY_COUNT
};

struct collector {
    struct annotation_scan *scan;
    struct task_totals *totals;
    struct dense_map rows_by_id; /* Of instances. Empty where no sample is in a task. */
    bool keeps_every_id;         /* And not only those near a sampled one. */
    struct task_stack_tree sampled;
    uint64_t *times_ns[BLOCK_PASS_WORKER_LIMIT]; /* By node of that tree. */
    const double *factors; /* By event, where the query asks for a count and not for time. */
};

static void collector_release(struct collector *collector)
{
    dense_map_release(&collector->rows_by_id);
    task_stack_tree_release(&collector->sampled);
    for (size_t i = 0; i < COUNT_OF(collector->times_ns); i++)
        free(collector->times_ns[i]);
}

static void add_tasks(void *context, const struct profile_scan *block, const uint32_t *rows)
{
    struct collector *collector = context;
    __auto_type totals = &collector->totals->list;
    const struct task_row *tasks = block->rows;
    uint64_t id_base = annotation_id_base(block->profile, block->part);
    for (size_t i = 0; i < block->row_count; i++) {
        const struct task_row *task = &tasks[i];
        if (!rows[i])
            continue;
        if (rows[i] >= totals->count)
            VEC_EXTEND(totals, (size_t)rows[i] + 1);
        struct task_total *total = &totals->items[rows[i]];
        if (total->durations.count == 0 || task->duration_ns > total->durations.max_ns) {
            total->slowest_id = annotation_id(block->profile, block->part, task->id);
            total->slowest_start_ns = profile_part_time(block->part, task->start_ns);
        }
        durations_add(&total->durations, task->duration_ns);
        total->self_ns += task_self_ns(task);
        total->unended_count += (task->flags & TASK_UNENDED) != 0;
        uint32_t *row = collector->keeps_every_id
                            ? dense_map_place(&collector->rows_by_id, id_base + task->id)
                            : dense_map_find(&collector->rows_by_id, id_base + task->id);
        if (row)
            *row = rows[i];
    }
}

/* Where tasks are far shorter than the time between samples, nearly no id is worth its memory. */
static void choose_ids(struct collector *collector, const struct profile *profile)
{
    collector->keeps_every_id =
        profile_count(profile, TABLE_TASK_STACKS) >
        annotation_facts_row_count(profile, TABLE_TASKS) / SPARSE_TASK_COUNT;
    CLEANUP(profile_scan_release)
    struct profile_scan scan = {profile, TABLE_TASK_STACKS, .to_ns = UINT64_MAX,
                                .columns = COLUMN_OF(task_stack, task)};
    while (!collector->keeps_every_id && profile_scan_next(&scan)) {
        const struct task_stack_row *stacks = scan.rows;
        for (size_t i = 0; i < scan.row_count; i++)
            dense_map_place(&collector->rows_by_id,
                            annotation_id(profile, scan.part, stacks[i].task));
    }
}

static void label_with_rows(void *context, const struct profile_scan *block, uint32_t *labels_out)
{
    struct collector *collector = context;
    const struct task_stack_row *stacks = block->rows;
    uint64_t id_base = annotation_id_base(block->profile, block->part);
    for (size_t i = 0; i < block->row_count; i++)
        labels_out[i] = dense_map_get(&collector->rows_by_id, id_base + stacks[i].task);
}

static void weigh_nodes(void *context, const struct pass_block *block)
{
    struct collector *collector = context;
    const struct task_stack_tree *tree = &collector->sampled;
    if (!collector->times_ns[block->worker])
        collector->times_ns[block->worker] = memory_alloc(tree->nodes.count, sizeof(uint64_t));
    uint64_t *times_ns = collector->times_ns[block->worker];
    const struct event_row *events = profile_rows(block->scan->profile, TABLE_EVENTS);
    const struct sample_row *rows = block->scan->rows;
    for (const struct sample_row *row = rows; row < rows + block->scan->row_count; row++)
        times_ns[tree->by_task_stack[row->task_stack]] +=
            collector->factors ? event_scale(row->weight, collector->factors[row->event])
                               : sample_cpu_ns(events, row);
}

/* The tasks that were sampled, by their rows, with the CPU time from the start of the range on. */
static void weigh_task_stacks(struct collector *collector, struct call_tree *out)
{
    const struct annotation_scan *scan = collector->scan;
    const struct profile *profile = scan->blocks.profile;
    CLEANUP(profile_scan_release)
    struct profile_scan stacks = {profile, .columns = COLUMN_OF(task_stack, task)};
    task_stack_tree_build(&stacks, label_with_rows, collector, &collector->sampled);
    trust_warn_of_damage(&stacks, scan->report);
    dense_map_release(&collector->rows_by_id);

    CLEANUP(profile_scan_release)
    struct profile_scan samples = {profile, TABLE_SAMPLES, scan->query->from_ns, UINT64_MAX,
                                   .columns = COLUMN_OF(sample, task_stack) | MEASURE_COLUMNS};
    collector->factors = event_weights_factors(profile, scan->query, &scan->report->arena);
    block_pass_run(&samples, &(struct block_steps){weigh_nodes, .context = collector});
    trust_warn_of_damage(&samples, scan->report);

    VEC_EXTEND(&out->nodes, 1);
    for (size_t id = 1; id < collector->sampled.nodes.count; id++) {
        const struct task_stack_node *node = &collector->sampled.nodes.items[id];
        call_tree_add_node(out, node->parent, 0, node->label);
        for (size_t i = 0; i < COUNT_OF(collector->times_ns); i++)
            out->nodes.items[id].self_ns += collector->times_ns[i] ? collector->times_ns[i][id] : 0;
    }
    call_tree_sum_up(out);
}

static void add_cpu_times(struct collector *collector)
{
    CLEANUP(call_tree_release) struct call_tree tree = {0};
    weigh_task_stacks(collector, &tree);
    CLEANUP(memory_cleanup) uint32_t *rows = memory_alloc(tree.nodes.count, sizeof *rows);
    for (size_t id = 1; id < tree.nodes.count; id++)
        rows[id] = tree.nodes.items[id].label;
    __auto_type totals = &collector->totals->list;
    CLEANUP(memory_cleanup) uint64_t *times_ns = call_tree_count_once(&tree, rows, totals->count);
    for (size_t id = 1; id < tree.nodes.count; id++)
        totals->items[rows[id]].cpu_ns += times_ns[id];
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
    CLEANUP(collector_release) struct collector collector = {scan, .totals = out};
    const column_set columns = COLUMN_OF(task, start_ns) | COLUMN_OF(task, nested_ns) |
                               COLUMN_OF(task, id) | COLUMN_OF(task, flags);
    choose_ids(&collector, scan->blocks.profile);
    task_walk_run(scan, classifier, (struct task_taker){add_tasks, &collector, columns});
    if (collector.rows_by_id.pages.count > 0)
        add_cpu_times(&collector);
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
