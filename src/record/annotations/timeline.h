/* timeline.h: the tasks that are open on one thread, fiber or track. A zeroed one is empty. */
#pragma once

#include "base/vec.h"
#include "store/schema.h"

struct open_task {
    struct task_row row; /* Its type is 0 if the begin was lost. */
    uint64_t begun_ns;   /* When the call came, whatever time the program stated. */
    uint32_t wire_domain;
    uint32_t own_slot, parent_slot;     /* Among the instances that have ITT ids, or 0. */
    uint32_t stack_id, stack_parent_id; /* Its last row in TASK_STACKS. */
};

/* One that need not end in the order that it began: an overlapped task, an event or a region. */
struct loose_task {
    struct open_task task;
    enum task_kind kind;
    struct timeline *timeline; /* NULL once that is gone. */
    struct loose_task *earlier, *later;
};

struct timeline {
    VEC(struct open_task) nested; /* Outermost first. */
    uint64_t excess_count;        /* Open beyond the limit of depth, and not kept. */
    struct loose_task *latest_loose;
};

static inline struct open_task *timeline_innermost(struct timeline *timeline)
{
    return timeline->nested.count ? &timeline->nested.items[timeline->nested.count - 1] : NULL;
}

void timeline_link(struct timeline *timeline, struct loose_task *task);
void timeline_unlink(struct loose_task *task);

/* For two that turn out to be one. Leaves `from` empty. */
void timeline_merge(struct timeline *into, struct timeline *from);
/* Forgets the nested tasks, and lets go of the loose ones. */
void timeline_release(struct timeline *timeline);

/* Orders open tasks by when they began. */
int timeline_compare(const struct open_task *a, const struct open_task *b);
