#include "store/task_outline.h"

enum {
    /* A run lasts at most this part of its block. Then a view of 1,600 pixels is drawn either from
     * runs, or from about 25 blocks. */
    RUNS_PER_BLOCK_TIME = 16,
    /* Where runs are shorter on average, they save too little for their room. */
    LEAST_TASKS_PER_RUN = 8,
    LEAST_TASK_COUNT = 1024,
    JUDGED_TASK_COUNT = 64,
    PREFETCHED_TASK_COUNT = 16,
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

/* No task in a run of several is longer than half the limit. */
static inline bool try_to_extend(struct task_run_row *run, const struct task_row *task,
                                 uint64_t limit_ns)
{
    if (task->start_ns < run->start_ns + run->duration_ns ||
        end_of(task) - run->start_ns > limit_ns || task->duration_ns > limit_ns / 2)
        return false;
    run->duration_ns = end_of(task) - run->start_ns;
    run->busy_ns += task->duration_ns;
    run->count++;
    if (task->duration_ns > run->longest_ns) {
        run->longest_ns = task->duration_ns;
        run->longest_id = task->id;
        run->type = task->type;
    }
    return true;
}

/* Gives their count, or 0 if there would be more than `room`. */
static size_t find_runs(const struct task_row *tasks, size_t count, uint64_t limit_ns,
                        uint32_t block, struct task_run_row *out, size_t room)
{
    /* A lane that loses its place here only starts a new run. */
    struct open_run {
        uint64_t key;
        struct task_run_row *run;
    } open_runs[TASK_LANE_SLOT_COUNT] = {0};
    size_t run_count = 0;
    for (const struct task_row *task = tasks; task < tasks + count; task++) {
        __builtin_prefetch((const char *)task + PREFETCHED_TASK_COUNT * sizeof *task);
        uint64_t key = task_lane_key(task);
        struct open_run *open = &open_runs[task_lane_slot(key)];
        if (open->key == key && open->run && try_to_extend(open->run, task, limit_ns))
            continue;
        if (run_count == room)
            return 0;
        struct task_run_row *run = &out[run_count++];
        *run = task_run_of(task, block);
        *open = (struct open_run){key, run->depth && run->duration_ns <= limit_ns / 2 ? run : NULL};
    }
    return run_count;
}

void task_outline_add_block(struct task_outline *outline, const struct task_row *tasks,
                            size_t count)
{
    struct task_block_row block = {.lowest_id = UINT64_MAX};
    if (count >= LEAST_TASK_COUNT) {
        size_t room = count / LEAST_TASKS_PER_RUN;
        uint64_t time_ns = estimate_time_ns(tasks, count);
        VEC_RESERVE(&outline->runs, outline->runs.count + room);
        block.run_count = (uint32_t)find_runs(
            tasks, count, MIN(time_ns, outline->block_ns) / RUNS_PER_BLOCK_TIME,
            outline->block_count, outline->runs.items + outline->runs.count, room);
        outline->runs.count += block.run_count;
    }
    for (const struct task_row *task = tasks; task < tasks + count; task++) {
        block.lowest_id = MIN(block.lowest_id, task->id);
        block.highest_id = MAX(block.highest_id, task->id);
    }
    VEC_PUSH(&outline->blocks, block);
    outline->block_count++;
}

void task_outline_release(struct task_outline *outline)
{
    vec_release(&outline->runs);
    vec_release(&outline->blocks);
}
