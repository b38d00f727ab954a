#include "store/task_order.h"

#include "store/task_lanes.h"

enum {
    GROUP_COUNT = 1024, /* Threads beyond that share a group, which only costs room. */
    JUDGED_TASK_COUNT = 64,
};

static uint16_t group_of(const struct task_row *task)
{
    bool is_threads_own = task_depth(task) && !(task->fiber | task->track);
    return (uint16_t)(is_threads_own ? task->thread % GROUP_COUNT : 0);
}

static bool seem_of_one_group(const struct task_row *tasks, size_t count)
{
    for (size_t i = 0; i < count; i += count / JUDGED_TASK_COUNT | 1) {
        if (group_of(&tasks[i]) != group_of(tasks))
            return false;
    }
    return true;
}

const struct task_row *task_order_by_thread(struct task_order *order, const struct task_row *tasks,
                                            size_t count)
{
    if (seem_of_one_group(tasks, count))
        return tasks;
    VEC_RESERVE(&order->rows, count);
    VEC_RESERVE(&order->groups, count);
    uint16_t *groups = order->groups.items;
    uint32_t positions[GROUP_COUNT + 1] = {0};
    for (size_t i = 0; i < count; i++) {
        groups[i] = group_of(&tasks[i]);
        positions[groups[i] + 1]++;
    }
    for (size_t group = 1; group < GROUP_COUNT; group++)
        positions[group] += positions[group - 1];
    for (size_t i = 0; i < count; i++)
        order->rows.items[positions[groups[i]]++] = tasks[i];
    return order->rows.items;
}

void task_order_release(struct task_order *order)
{
    vec_release(&order->rows);
    vec_release(&order->groups);
}
