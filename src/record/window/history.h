/* history.h: holds batches in memory, compressed as in a result, and drops the events of old ones.
 * Stacks, names and threads stay for the whole run. Threads: any; it locks. */
#pragma once

#include "base/os_file.h"
#include "store/batch.h"
#include "store/reader.h"

struct history;

/* It holds the events of the last `length_ns`, or as many of them as fit into `limit_bytes`. */
struct history *history_create(uint64_t length_ns, uint64_t limit_bytes);
void history_destroy(struct history *history);

/* Changes the batch. */
void history_hold(struct history *history, struct store_batch *batch);

/* All that is held, as a result in a scratch file. Its events are whole from `from_ns` on. */
struct history_copy {
    struct os_output *file;
    struct store_reader *reader;
    uint64_t from_ns;
    bool is_shortened; /* By the limit. */
};

/* `out` is zeroed; release it also after a failure. */
struct error *history_copy(struct history *history, struct history_copy *out);
void history_copy_release(struct history_copy *copy);
