#include "capture/perf_data/queue.h"

#include <stdlib.h>
#include <string.h>

#include "base/cleanup.h"
#include "base/key_sort.h"
#include "base/memory.h"
#include "base/x86.h"

enum {
    PREFETCH_RECORD_COUNT = 3,
    SAMPLE_START_BYTES = 768, /* Its registers, and its innermost frames. */
};

/* With the array's spare room, and as much again to sort in. */
static size_t cost_bytes(const struct perf_queued *queued)
{
    return 3 * sizeof *queued + (queued->lender ? 0 : queued->record.size_bytes);
}

static void free_copy(const struct perf_queued *queued)
{
    if (!queued->lender)
        free((void *)queued->record.data);
}

void perf_queue_release(struct perf_queue *queue)
{
    VEC_EACH(queued, &queue->waiting)
        free_copy(queued);
    vec_release(&queue->waiting);
}

/* A sample's last word says how much of its stack was copied. */
static void prefetch(struct bytes record)
{
    x86_prefetch(record.data, MIN(record.size_bytes, (size_t)SAMPLE_START_BYTES));
    x86_prefetch(record.data + record.size_bytes - 1, 1);
}

static void give_out(struct perf_queue *queue, size_t count, struct perf_queue_outlet outlet)
{
    if (count == 0)
        return;
    struct perf_queued *all = queue->waiting.items;
    for (size_t i = 0; i < count; i++) {
        if (i + PREFETCH_RECORD_COUNT < count)
            prefetch(all[i + PREFETCH_RECORD_COUNT].record);
        if (all[i].lender)
            perf_source_note_return(all[i].lender, all[i].record);
        outlet.receive(outlet.context, &all[i]);
        queue->size_bytes -= cost_bytes(&all[i]);
        free_copy(&all[i]);
    }
    queue->waiting.count -= count;
    memmove(all, all + count, queue->waiting.count * sizeof *all);
}

void perf_queue_add(struct perf_queue *queue, struct perf_queued queued,
                    struct perf_queue_outlet outlet)
{
    if (!queued.lender)
        queued.record.data = memcpy(memory_resize(NULL, queued.record.size_bytes, 1),
                                    queued.record.data, queued.record.size_bytes);
    VEC_PUSH(&queue->waiting, queued);
    queue->size_bytes += cost_bytes(&queued);
    queue->latest_ns = MAX(queue->latest_ns, queued.time_ns);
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
