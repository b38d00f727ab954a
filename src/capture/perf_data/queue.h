/* queue.h: puts records into order of time. perf empties the ring of one CPU after the other, so a
 * file is in order only from one such round to the next but one. A zeroed queue is empty. */
#pragma once

#include "base/vec.h"
#include "capture/perf_data/source.h"

/* Files of old versions mark no rounds. Past this size, the older half goes ahead regardless. */
#define PERF_QUEUE_LIMIT_BYTES (256 * MIB)

struct perf_queued {
    uint64_t time_ns;
    struct bytes record;
    struct perf_source *lender; /* NULL for a record that must be copied. */
    size_t attribute;           /* Its position. */
};

struct perf_queue {
    VEC(struct perf_queued) waiting;
    size_t size_bytes;
    uint64_t latest_ns, round_latest_ns;
};

struct perf_queue_outlet {
    void (*receive)(void *context, const struct perf_queued *queued);
    void *context;
};

void perf_queue_release(struct perf_queue *queue);

void perf_queue_add(struct perf_queue *queue, struct perf_queued queued,
                    struct perf_queue_outlet outlet);
void perf_queue_end_round(struct perf_queue *queue, struct perf_queue_outlet outlet);
/* Gives out the records up to that time. */
void perf_queue_drain(struct perf_queue *queue, uint64_t until_ns, struct perf_queue_outlet outlet);
