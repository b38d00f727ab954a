#include "record/annotations/timeline.h"

#include "base/cleanup.h"

void timeline_link(struct timeline *timeline, struct loose_task *task)
{
    task->timeline = timeline;
    task->earlier = timeline->latest_loose;
    task->later = NULL;
    if (task->earlier)
        task->earlier->later = task;
    timeline->latest_loose = task;
}

void timeline_unlink(struct loose_task *task)
{
    if (task->earlier)
        task->earlier->later = task->later;
    if (task->later)
        task->later->earlier = task->earlier;
    else if (task->timeline)
        task->timeline->latest_loose = task->earlier;
    task->timeline = NULL;
    task->earlier = task->later = NULL;
}

int timeline_compare(const struct open_task *a, const struct open_task *b)
{
    return a->begun_ns != b->begun_ns ? COMPARE(a->begun_ns, b->begun_ns)
                                      : COMPARE(a->row.id, b->row.id);
}

static int compare_tasks(const void *a, const void *b)
{
    return timeline_compare(a, b);
}

void timeline_merge(struct timeline *into, struct timeline *from)
{
    VEC_EACH(task, &from->nested)
        VEC_PUSH(&into->nested, *task);
    if (from->nested.count)
        VEC_SORT(&into->nested, compare_tasks);
    for (size_t i = 1; from->nested.count && i < into->nested.count; i++) {
        if (!into->nested.items[i].row.parent)
            into->nested.items[i].row.parent = into->nested.items[i - 1].row.id;
    }
    into->excess_count += from->excess_count;

    struct loose_task *task = from->latest_loose;
    while (task && task->earlier)
        task = task->earlier;
    for (struct loose_task *later; task; task = later) {
        later = task->later;
        timeline_link(into, task);
    }
    from->latest_loose = NULL;
    timeline_release(from);
}

void timeline_release(struct timeline *timeline)
{
    while (timeline->latest_loose)
        timeline_unlink(timeline->latest_loose);
    vec_release(&timeline->nested);
    *timeline = (struct timeline){0};
}
