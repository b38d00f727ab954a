/* lasting_metadata.h: the latest value of each key that describes a program, a thread or the like.
 * Those are often given once, at the start, and must outlast their batch.
 * A zeroed one is empty. Threads: one at a time. */
#pragma once

#include "base/interner.h"
#include "store/batch.h"

struct lasting_metadata {
    struct interner keys;
    VEC(struct lasting_value) values; /* By key, from 0. */
};

void lasting_metadata_release(struct lasting_metadata *metadata);

/* `batch_number` rises with each call. */
void lasting_metadata_note(struct lasting_metadata *metadata, const struct store_batch *batch,
                           uint64_t batch_number);
/* Adds the values that came in batches before that one. */
void lasting_metadata_add_rows(const struct lasting_metadata *metadata, uint64_t batch_number,
                               struct store_batch *batch);
