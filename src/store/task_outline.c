#include "store/task_outline.h"

enum {
    /* A run lasts at most this part of its block. Then a view of 1,600 pixels is drawn either from
     * runs, or from about 25 blocks. */
    RUNS_PER_BLOCK_TIME = 16,
    /* Where runs are shorter on average, they save too little for their room. */
    LEAST_TASKS_PER_RUN = 8,
    LEAST_TASK_COUNT = 1024,
    JUDGED_TASK_COUNT = 64,
    PREFETCHED_TASK_COUNT = 32,
};

static uint64_t end_of(const struct task_row *task)
{
    return task->start_ns + task->duration_ns;
}

/* About how long it took these tasks to end. */
static uint64_t estimate_time_ns(const struct task_row *tasks, size_t count)
{
    uint64_t first_ns = UINT64_MAX, last_ns = 0;
    for (size_t i = 0; i < count; i += count / JUDGED_TASK_COUNT + 1) {
        first_ns = MIN(first_ns, end_of(&tasks[i]));
        last_ns = MAX(last_ns, end_of(&tasks[i]));
    }
    return count ? last_ns - first_ns : 0;
}

void task_outline_start_commit(struct task_outline *outline, const struct task_row *tasks,
                               size_t count, size_t rows_per_block)
{
    outline->runs.count = outline->blocks.count = 0;
    /* Where threads' tasks come in turns, the blocks overlap, and each alone would seem longer. */
    outline->block_ns = estimate_time_ns(tasks, count) / MAX(count / rows_per_block, 1);
}

static inline void note_id(struct task_block_row *block, uint64_t id)
{
    block->lowest_id = MIN(block->lowest_id, id);
    block->highest_id = MAX(block->highest_id, id);
}

static inline bool are_in_one_lane(const struct task_row *a, const struct task_row *b)
{
    return !((a->thread ^ b->thread) | (a->fiber ^ b->fiber) | (a->track ^ b->track) |
             (a->flags ^ b->flags));
}

/* Adds tasks from `first` on while they share its lane and fit, and gives the next. No task in a
 * run of several is longer than half the limit. A flood of tasks spends its time in this loop, so
 * the sums are kept in registers. */
static inline const struct task_row *extend(struct task_run_row *run, const struct task_row *first,
                                            const struct task_row *end, uint64_t limit_ns,
                                            struct task_block_row *block)
{
    const uint64_t last_ns = run->start_ns + limit_ns;
    uint64_t end_ns = run->start_ns + run->duration_ns, busy_ns = 0;
    const struct task_row *task = first;
    for (; task < end && are_in_one_lane(task, first); task++) {
        __builtin_prefetch((const char *)task + PREFETCHED_TASK_COUNT * sizeof *task);
        if (task->start_ns < end_ns || end_of(task) > last_ns)
            break;
        if (task->duration_ns > run->longest_ns) {
            if (task->duration_ns > limit_ns / 2)
                break;
            run->longest_ns = task->duration_ns;
            run->longest_id = task->id;
            run->type = task->type;
        }
        end_ns = end_of(task);
        busy_ns += task->duration_ns;
        note_id(block, task->id);
    }
    run->duration_ns = end_ns - run->start_ns;
    run->busy_ns += busy_ns;
    run->count += (uint32_t)(task - first);
    return task;
}

/* The block gets no runs if there would be more than `room`. */
static struct task_block_row find_runs(const struct task_row *task, const struct task_row *end,
                                       uint64_t limit_ns, uint32_t number, struct task_run_row *out,
                                       size_t room)
{
    /* A lane that loses its place here only starts a new run. */
    struct open_run {
        uint64_t key;
        struct task_run_row *run;
    } open_runs[TASK_LANE_SLOT_COUNT] = {0};
    struct task_block_row block = {.lowest_id = UINT64_MAX};
    while (task < end) {
        uint64_t key = task_lane_key(task);
        struct open_run *open = &open_runs[task_lane_slot(key)];
        const struct task_row *first = task;
        if (open->key == key && open->run)
            task = extend(open->run, first, end, limit_ns, &block);
        if (task > first)
            continue;
        if (block.run_count == room) {
            block.run_count = 0;
            break;
        }
        struct task_run_row *run = &out[block.run_count++];
        note_id(&block, task->id);
        *run = task_run_of(task++, number);
        *open = (struct open_run){key, run->depth && run->duration_ns <= limit_ns / 2 ? run : NULL};
    }
    for (; task < end; task++)
        note_id(&block, task->id);
    return block;
}

void task_outline_add_block(struct task_outline *outline, const struct task_row *tasks,
                            size_t count)
{
    size_t room = count < LEAST_TASK_COUNT ? 0 : count / LEAST_TASKS_PER_RUN;
    uint64_t time_ns = estimate_time_ns(tasks, count);
    VEC_RESERVE(&outline->runs, outline->runs.count + room + 1);
    struct task_block_row block =
        find_runs(tasks, tasks + count, MIN(time_ns, outline->block_ns) / RUNS_PER_BLOCK_TIME,
                  outline->block_count++, outline->runs.items + outline->runs.count, room);
    outline->runs.count += block.run_count;
    VEC_PUSH(&outline->blocks, block);
}

void task_outline_release(struct task_outline *outline)
{
    vec_release(&outline->runs);
    vec_release(&outline->blocks);
}
