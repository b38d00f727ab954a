/* task_lanes.h: a task's depth, and the lane of a timeline that follows from it. */
#pragma once

#include "base/cleanup.h"
#include "store/schema.h"

/* 1 for an outermost task, and 0 where the depth is not known, or the task does not nest. */
static inline uint32_t task_depth(const struct task_row *task)
{
    return task->flags >> TASK_DEPTH_SHIFT & TASK_DEPTH_LIMIT;
}

static inline uint32_t task_depth_flags(size_t depth)
{
    return (uint32_t)MIN(depth, (size_t)TASK_DEPTH_LIMIT) << TASK_DEPTH_SHIFT;
}

/* Equal for tasks of one depth on one track, or else fiber, or else thread. */
static inline uint64_t task_lane_key(const struct task_row *task)
{
    uint64_t owner = task->track   ? (uint64_t)task->track << 2 | 2
                     : task->fiber ? (uint64_t)task->fiber << 2 | 1
                                   : (uint64_t)task->thread << 2;
    return owner * (TASK_DEPTH_LIMIT + 1) + task_depth(task);
}

/* A place for such a key in a small cache. */
enum {
    TASK_LANE_SLOT_BITS = 10,
    TASK_LANE_SLOT_COUNT = 1 << TASK_LANE_SLOT_BITS
};

static inline size_t task_lane_slot(uint64_t key)
{
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    return (size_t)(key * golden_ratio >> (64 - TASK_LANE_SLOT_BITS));
}

static inline struct task_run_row task_run_of(const struct task_row *task, uint32_t block)
{
    return (struct task_run_row){task->start_ns,
                                 task->duration_ns,
                                 task->duration_ns,
                                 task->duration_ns,
                                 task->id,
                                 task->type,
                                 1,
                                 task->thread,
                                 task->fiber,
                                 task->track,
                                 task_depth(task),
                                 block};
}
