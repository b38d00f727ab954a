#include "capture/perf_data/queue.h"

#include <stdlib.h>
#include <string.h>

#include "base/cleanup.h"
#include "base/key_sort.h"
#include "base/memory.h"

enum {
    OVERHEAD_BYTES = 4 * sizeof(struct perf_queued) /* With the heap's, and room to sort. */
};

void perf_queue_release(struct perf_queue *queue)
{
    VEC_EACH(queued, &queue->waiting)
        free(queued->record);
    vec_release(&queue->waiting);
}

static void give_out(struct perf_queue *queue, size_t count, struct perf_queue_outlet outlet)
{
    if (count == 0)
        return;
    struct perf_queued *all = queue->waiting.items;
    for (size_t i = 0; i < count; i++) {
        outlet.receive(outlet.context, &all[i]);
        queue->size_bytes -= all[i].size_bytes + OVERHEAD_BYTES;
        free(all[i].record);
    }
    queue->waiting.count -= count;
    memmove(all, all + count, queue->waiting.count * sizeof *all);
}

void perf_queue_add(struct perf_queue *queue, uint64_t time_ns, struct bytes record,
                    uint32_t attribute, struct perf_queue_outlet outlet)
{
    uint8_t *copy = memory_resize(NULL, record.size_bytes, 1);
    memcpy(copy, record.data, record.size_bytes);
    VEC_PUSH(&queue->waiting,
             (struct perf_queued){time_ns, copy, (uint32_t)record.size_bytes, attribute});
    queue->size_bytes += record.size_bytes + OVERHEAD_BYTES;
    queue->latest_ns = MAX(queue->latest_ns, time_ns);
    if (queue->size_bytes <= PERF_QUEUE_LIMIT_BYTES)
        return;
    VEC_SORT_BY_KEY(&queue->waiting);
    give_out(queue, queue->waiting.count / 2, outlet);
}

void perf_queue_drain(struct perf_queue *queue, uint64_t until_ns, struct perf_queue_outlet outlet)
{
    VEC_SORT_BY_KEY(&queue->waiting);
    give_out(queue, VEC_COUNT_UP_TO(&queue->waiting, until_ns), outlet);
}

void perf_queue_end_round(struct perf_queue *queue, struct perf_queue_outlet outlet)
{
    perf_queue_drain(queue, queue->round_latest_ns, outlet);
    queue->round_latest_ns = queue->latest_ns;
}
