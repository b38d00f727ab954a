/* stamps.c: gives a sample its fiber, and the stack of the tasks that are open there. */
#include "record/annotations/state.h"

/* These bound the time that one sample takes, and the rows that it can add. */
enum {
    LOOSE_LIMIT = 16,   /* The latest of a timeline. */
    NESTED_LIMIT = 128, /* The outermost, and as many of the innermost. */
};

static int compare_tasks(const void *a, const void *b)
{
    return timeline_compare(*(struct open_task *const *)a, *(struct open_task *const *)b);
}

static void gather(struct annotations *annotations, struct timeline *timeline)
{
    size_t count = timeline->nested.count;
    for (size_t i = 0; i < count; i++) {
        if (i == NESTED_LIMIT)
            i = MAX(i, count - NESTED_LIMIT);
        if (timeline->nested.items[i].row.type)
            VEC_PUSH(&annotations->stamped, &timeline->nested.items[i]);
    }
    struct loose_task *loose = timeline->latest_loose;
    for (int i = 0; loose && i < LOOSE_LIMIT; i++, loose = loose->earlier)
        VEC_PUSH(&annotations->stamped, &loose->task);
}

/* Puts the tasks that were gathered, if they began by `latest_ns`, on top of a stack. */
static uint32_t stack_up(struct annotations *annotations, struct annotated_process *process,
                         uint32_t id, uint64_t latest_ns)
{
    VEC_SORT(&annotations->stamped, compare_tasks);
    VEC_EACH(each, &annotations->stamped) {
        struct open_task *task = *each;
        if (task->begun_ns > latest_ns)
            break;
        references_update(process, task);
        if (task->stack_id <= annotations->committed_stack_count || task->stack_parent_id != id) {
            const struct task_row *row = &task->row;
            store_batch_add(annotations->batch, TABLE_TASK_STACKS,
                            &(struct task_stack_row){.parent = id,
                                                     .type = row->type,
                                                     .task = row->id,
                                                     .parent_task = row->parent,
                                                     .group = row->group,
                                                     .track = row->track});
            task->stack_id = ++annotations->task_stack_count;
            task->stack_parent_id = id;
        }
        id = task->stack_id;
    }
    annotations->stamped.count = 0;
    return id;
}

static uint32_t stack_regions(struct annotations *annotations, struct annotated_process *process,
                              uint64_t latest_ns)
{
    gather(annotations, &process->regions);
    return stack_up(annotations, process, 0, latest_ns);
}

bool annotations_stamp(struct annotations *annotations, struct thread *thread,
                       const struct frame_walk *walk, enum walk_end end, struct sample_row *row)
{
    if (!thread->process->annotated && end != WALK_FIBER_ENTRY && !walk->is_on_fiber)
        return true;
    struct annotated_thread *owner = owners_thread(thread);
    if (owner->is_ignored)
        return false;
    struct fiber *fiber = places_of_stack(owner, walk, end, false);
    row->fiber = places_fiber_id(annotations, owner, fiber);
    if (!row->fiber && walk->is_on_fiber && end == WALK_THREAD_ENTRY)
        row->fiber = places_own_fiber_id(annotations, owner);

    uint32_t regions = stack_regions(annotations, owner->process, UINT64_MAX);
    if (fiber)
        gather(annotations, &fiber->timeline);
    if (owner->named_fiber)
        gather(annotations, &owner->named_fiber->timeline);
    if (!fiber && !owner->named_fiber)
        gather(annotations, &owner->own);
    if (owner->track)
        gather(annotations, &owner->track->timeline);
    row->task_stack = stack_up(annotations, owner->process, regions, UINT64_MAX);
    return true;
}

bool annotations_stamp_span(struct annotations *annotations, struct thread *thread,
                            uint64_t since_ns, struct sample_row *row)
{
    if (!thread->process->annotated)
        return true;
    struct annotated_thread *owner = owners_thread(thread);
    if (owner->is_ignored)
        return false;
    uint32_t regions = stack_regions(annotations, owner->process, since_ns);
    if (!owner->has_run_fibers)
        gather(annotations, &owner->own);
    row->task_stack = stack_up(annotations, owner->process, regions, since_ns);
    return true;
}
