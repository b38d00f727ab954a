/* task_order.h: puts each thread's tasks together within a block. Times, ids and parents then
 * follow from the rows just before, however many threads took turns. */
#pragma once

#include "base/vec.h"
#include "store/schema.h"

/* Working memory. A zeroed one is ready. */
struct task_order {
    VEC(struct task_row) rows;
    VEC(uint16_t) groups;
};

/* Gives `tasks` or a copy, valid until the next call. The nested tasks of one thread keep their
 * order, and so do all others together: those of fibers and tracks, and those that do not nest. */
const struct task_row *task_order_by_thread(struct task_order *order, const struct task_row *tasks,
                                            size_t count);
void task_order_release(struct task_order *order);
