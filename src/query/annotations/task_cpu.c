#include "query/annotations/task_cpu.h"

#include <stdlib.h>

#include "base/fading_map.h"
#include "query/annotations/annotation_facts.h"
#include "query/events/event_list.h"
#include "query/events/event_weights.h"
#include "query/trees/call_tree.h"
#include "query/trust.h"
#include "query/verdict_cache.h"

enum {
    /* Ids are given out as tasks begin. A task is late if its row comes after that of one with an
     * id so much higher. The stacks do not wait for it: it has a node of its own until the end. */
    LATE_DISTANCE = 1 << 18,
    /* After so many tasks, the stacks and the samples catch up. */
    ROUND_TASK_COUNT = 1 << 20
};

/* A node's label is a class, or this bit and the number of a late task. */
#define LATE_BIT (UINT32_C(1) << 31)

/* TASK_STACKS or SAMPLES: a table whose blocks are read once the table that they name is ready. */
struct follower {
    struct profile_scan scan;
    size_t block_count;
    uint64_t *highest_names; /* By block. UINT64_MAX once it is read. */
    bool *is_due;
};

struct task_cpu {
    struct report *report;
    struct follower stacks, samples;
    /* By task and by task stack. The moment of a read is the id of a task stack. */
    struct fading_map classes, nodes;
    uint64_t moment, waiting_count;

    uint64_t *late_limits; /* By block of TASKS: a task with a lower id is late. */
    struct id_map late_numbers;
    uint32_t *late_classes;

    struct call_tree tree;
    struct id_map node_ids; /* By parent and label. */
    struct verdict_cache latest_node_ids;
    VEC(uint64_t) times_ns[BLOCK_PASS_WORKER_LIMIT]; /* By node. */
    const double *factors; /* By event, where the query asks for a count and not for time. */
};

static uint64_t id_base_of(const struct profile_scan *block)
{
    return annotation_id_base(block->profile, block->part);
}

static void number_late_tasks(void *context, const struct pass_block *block)
{
    struct task_cpu *cpu = context;
    const struct task_row *tasks = block->scan->rows;
    const uint64_t id_base = id_base_of(block->scan), limit = cpu->late_limits[block->number];
    for (size_t i = 0; i < block->scan->row_count; i++) {
        if (id_base + tasks[i].id < limit)
            id_map_intern(&cpu->late_numbers, id_base + tasks[i].id);
    }
}

/* In a result without the ids of its blocks, the stacks wait for all tasks. */
static void find_late_tasks(struct task_cpu *cpu, const struct profile_scan *tasks)
{
    const struct profile *profile = tasks->profile;
    const struct task_block_row *rows = annotation_facts_task_blocks(profile);
    size_t count = profile_block_count(profile, TABLE_TASKS);
    cpu->late_limits = memory_alloc(count + 1, sizeof(uint64_t));
    CLEANUP(memory_cleanup) bool *has_late = memory_alloc(count, sizeof(bool));
    CLEANUP(profile_scan_release)
    struct profile_scan scan = {profile, TABLE_TASKS, tasks->from_ns, tasks->to_ns,
                                .columns = COLUMN_OF(task, id)};
    for (size_t i = 0; rows && i < count; i++) {
        profile_scan_peek(&scan, i);
        uint64_t id_base = id_base_of(&scan), highest = id_base + rows[i].highest_id;
        has_late[i] = id_base + rows[i].lowest_id < cpu->late_limits[i];
        cpu->late_limits[i + 1] = MAX(cpu->late_limits[i], highest - MIN(highest, LATE_DISTANCE));
    }
    block_pass_run(&scan, &(struct block_steps){
                              .in_turn = number_late_tasks, .context = cpu, .is_wanted = has_late});
    cpu->late_classes = memory_alloc(cpu->late_numbers.count + 1, sizeof(uint32_t));
}

static uint64_t first_stack_of(const struct profile_scan *block)
{
    return (uint64_t)block->part->id_bases[TABLE_TASK_STACKS] + block->block->first_id;
}

static void announce_stacks(void *context, const struct pass_block *block)
{
    struct task_cpu *cpu = context;
    const struct task_stack_row *rows = block->scan->rows, *end = rows + block->scan->row_count;
    const uint64_t id_base = id_base_of(block->scan);
    const uint64_t moment = first_stack_of(block->scan) + block->scan->row_count - 1;
    uint64_t highest = 0;
    for (const struct task_stack_row *row = rows; row < end; row++) {
        highest = MAX(highest, id_base + row->task);
        fading_map_announce(&cpu->classes, id_base + row->task, moment);
        if (row->parent)
            fading_map_announce(&cpu->nodes, row->parent, moment);
    }
    cpu->stacks.highest_names[block->number] = MIN(highest, UINT64_MAX - 1);
}

static void announce_samples(void *context, const struct pass_block *block)
{
    struct task_cpu *cpu = context;
    const struct sample_row *rows = block->scan->rows, *end = rows + block->scan->row_count;
    uint32_t highest = 0;
    for (const struct sample_row *row = rows; row < end; row++)
        highest = MAX(highest, row->task_stack);
    for (const struct sample_row *row = rows; row < end; row++) {
        if (row->task_stack)
            fading_map_announce(&cpu->nodes, row->task_stack, highest);
    }
    cpu->samples.highest_names[block->number] = highest;
}

/* Reads the scan's columns of the whole table once, to learn what it will ask for, and when. */
static void follower_start(struct task_cpu *cpu, struct profile_scan scan, block_step *announce,
                           struct follower *out)
{
    size_t count = profile_block_count(scan.profile, scan.table);
    *out = (struct follower){scan, count, memory_alloc(count, sizeof(uint64_t)),
                             memory_alloc(count, sizeof(bool))};
    if (profile_count(scan.profile, TABLE_TASK_STACKS) > 0)
        block_pass_run(&scan, &(struct block_steps){.in_turn = announce, .context = cpu});
    else
        out->block_count = 0;
    profile_scan_release(&scan);
}

/* Reads the blocks that name nothing from `limit` on. */
static void follower_read(struct follower *follower, uint64_t limit, bool keeps_order,
                          struct block_steps steps)
{
    bool is_held_up = false;
    for (size_t i = 0; i < follower->block_count; i++) {
        uint64_t *highest = &follower->highest_names[i];
        follower->is_due[i] = *highest < limit && !is_held_up;
        *highest = follower->is_due[i] ? UINT64_MAX : *highest;
        is_held_up |= keeps_order && *highest != UINT64_MAX;
    }
    steps.is_wanted = follower->is_due;
    block_pass_run(&follower->scan, &steps);
}

static void follower_release(struct follower *follower)
{
    profile_scan_release(&follower->scan);
    free(follower->highest_names);
    free(follower->is_due);
}

struct task_cpu *task_cpu_create(const struct annotation_scan *scan)
{
    const struct profile *profile = scan->blocks.profile;
    struct task_cpu *cpu = MEMORY_NEW(struct task_cpu);
    cpu->report = scan->report;
    cpu->factors = event_weights_factors(profile, scan->query, &scan->report->arena);
    cpu->latest_node_ids = verdict_cache_for(1);
    VEC_EXTEND(&cpu->tree.nodes, 1);
    find_late_tasks(cpu, &scan->blocks);
    const struct profile_scan stacks = {profile, TABLE_TASK_STACKS, .to_ns = UINT64_MAX,
                                        .columns = COLUMN_OF(task_stack, parent) |
                                                   COLUMN_OF(task_stack, task)};
    const struct profile_scan samples = {profile, TABLE_SAMPLES, scan->query->from_ns, UINT64_MAX,
                                         .columns = COLUMN_OF(sample, task_stack)};
    follower_start(cpu, stacks, announce_stacks, &cpu->stacks);
    follower_start(cpu, samples, announce_samples, &cpu->samples);
    cpu->samples.scan.columns |= MEASURE_COLUMNS;
    return cpu;
}

void task_cpu_destroy(struct task_cpu *cpu)
{
    if (!cpu)
        return;
    follower_release(&cpu->stacks);
    follower_release(&cpu->samples);
    fading_map_release(&cpu->classes);
    fading_map_release(&cpu->nodes);
    free(cpu->late_limits);
    id_map_release(&cpu->late_numbers);
    free(cpu->late_classes);
    call_tree_release(&cpu->tree);
    id_map_release(&cpu->node_ids);
    verdict_cache_release(&cpu->latest_node_ids);
    for (size_t i = 0; i < COUNT_OF(cpu->times_ns); i++)
        vec_release(&cpu->times_ns[i]);
    free(cpu);
}

/* The type of each row gives way to its label. */
static void label_stacks(void *context, const struct pass_block *block)
{
    const struct task_cpu *cpu = context;
    struct fading_map classes = cpu->classes;
    struct task_stack_row *rows = (void *)block->scan->rows, *end = rows + block->scan->row_count;
    const uint64_t id_base = id_base_of(block->scan);
    for (struct task_stack_row *row = rows; row < end; row++) {
        row->type = fading_map_get(&classes, id_base + row->task);
        if (row->type || cpu->late_numbers.count == 0)
            continue;
        uint32_t number = id_map_get(&cpu->late_numbers, id_base + row->task);
        row->type = number ? LATE_BIT | number : 0;
    }
}

static uint32_t find_node(struct task_cpu *cpu, uint32_t parent, uint32_t label)
{
    const struct verdict_cache cache = {1, cpu->latest_node_ids.entries};
    const uint64_t key = id_map_pair(parent, label);
    uint32_t id = verdict_cache_get(&cache, &key);
    if (id != VERDICT_UNKNOWN)
        return id;
    id = id_map_intern(&cpu->node_ids, key);
    if (id == cpu->tree.nodes.count)
        call_tree_add_node(&cpu->tree, parent, 0, label);
    verdict_cache_put(&cpu->latest_node_ids, &key, id);
    return id;
}

static void add_stacks(void *context, const struct pass_block *block)
{
    struct task_cpu *cpu = context;
    const struct task_stack_row *rows = block->scan->rows, *end = rows + block->scan->row_count;
    uint64_t id = first_stack_of(block->scan);
    for (const struct task_stack_row *row = rows; row < end; row++) {
        uint32_t node = row->parent ? fading_map_get(&cpu->nodes, row->parent) : 0;
        fading_map_put(&cpu->nodes, id++, row->type ? find_node(cpu, node, row->type) : node);
    }
    cpu->moment = id - 1;
}

static void weigh_nodes(void *context, const struct pass_block *block)
{
    struct task_cpu *cpu = context;
    struct fading_map nodes = cpu->nodes;
    uint64_t *times_ns = VEC_EXTEND(&cpu->times_ns[block->worker], cpu->tree.nodes.count);
    const struct event_row *events = profile_rows(block->scan->profile, TABLE_EVENTS);
    const struct sample_row *rows = block->scan->rows, *end = rows + block->scan->row_count;
    for (const struct sample_row *row = rows; row < end; row++) {
        if (row->task_stack)
            times_ns[fading_map_get(&nodes, row->task_stack)] +=
                cpu->factors ? event_scale(row->weight, cpu->factors[row->event])
                             : sample_cpu_ns(events, row);
    }
}

/* All tasks with an id below `limit` have their class, or are late. */
static void catch_up(struct task_cpu *cpu, uint64_t limit)
{
    if (cpu->stacks.block_count == 0)
        return;
    bool is_last = limit == UINT64_MAX;
    follower_read(
        &cpu->stacks, limit, true,
        (struct block_steps){label_stacks, add_stacks, .context = cpu, .is_quiet = !is_last});
    follower_read(&cpu->samples, is_last ? UINT64_MAX : cpu->moment + 1, false,
                  (struct block_steps){weigh_nodes, .context = cpu, .is_quiet = !is_last});
    fading_map_pass(&cpu->classes, cpu->moment);
    fading_map_pass(&cpu->nodes, cpu->moment);
}

void task_cpu_add_tasks(struct task_cpu *cpu, const struct pass_block *block,
                        const uint32_t *classes)
{
    const struct task_row *tasks = block->scan->rows;
    const uint64_t id_base = id_base_of(block->scan), limit = cpu->late_limits[block->number];
    const size_t count = block->scan->row_count;
    for (size_t i = 0; i < count; i++) {
        uint64_t id = id_base + tasks[i].id;
        if (id < limit)
            cpu->late_classes[id_map_get(&cpu->late_numbers, id)] = classes[i];
        else
            fading_map_put(&cpu->classes, id, classes[i]);
    }
    cpu->waiting_count += count;
    if (cpu->waiting_count >= ROUND_TASK_COUNT) {
        catch_up(cpu, limit);
        cpu->waiting_count = 0;
    }
}

uint64_t *task_cpu_finish(struct task_cpu *cpu, size_t class_count)
{
    catch_up(cpu, UINT64_MAX);
    trust_warn_of_damage(&cpu->stacks.scan, cpu->report);
    trust_warn_of_damage(&cpu->samples.scan, cpu->report);

    const size_t count = cpu->tree.nodes.count;
    CLEANUP(memory_cleanup) uint32_t *classes = memory_alloc(count, sizeof *classes);
    for (size_t id = 1; id < count; id++) {
        struct call_node *node = &cpu->tree.nodes.items[id];
        classes[id] =
            node->label & LATE_BIT ? cpu->late_classes[node->label ^ LATE_BIT] : node->label;
        for (size_t i = 0; i < COUNT_OF(cpu->times_ns); i++)
            node->self_ns += id < cpu->times_ns[i].count ? cpu->times_ns[i].items[id] : 0;
    }
    call_tree_sum_up(&cpu->tree);
    CLEANUP(memory_cleanup)
    uint64_t *once_ns = call_tree_count_once(&cpu->tree, classes, class_count);
    uint64_t *times_ns = memory_alloc(class_count, sizeof *times_ns);
    for (size_t id = 1; id < count; id++)
        times_ns[classes[id]] += once_ns[id];
    return times_ns;
}
