/* pauses.h: whether the recording is paused. Samples and annotations still arrive during a pause,
 * so that tasks pair and accounts balance, but they leave no rows. A zeroed one is running. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "store/batch.h"

struct pauses {
    bool is_paused;
    bool is_final;       /* The target has detached, so nothing resumes it. */
    uint64_t changed_ns; /* When the last pause began or ended. */
    uint64_t earlier_ns; /* The length of those that have ended. */
};

static inline uint64_t pauses_total_ns(const struct pauses *pauses, uint64_t now_ns)
{
    bool counts = pauses->is_paused && now_ns > pauses->changed_ns;
    return pauses->earlier_ns + (counts ? now_ns - pauses->changed_ns : 0);
}

static inline void pauses_set(struct pauses *pauses, bool is_paused, uint64_t now_ns,
                              struct store_batch *batch)
{
    if (is_paused == pauses->is_paused || pauses->is_final)
        return;
    *pauses = (struct pauses){is_paused, false, now_ns, pauses_total_ns(pauses, now_ns)};
    store_batch_add(batch, TABLE_PAUSES, &(struct pause_row){now_ns, is_paused});
}

/* Whether all the time from `since_ns` until now was paused. */
static inline bool pauses_cover(const struct pauses *pauses, uint64_t since_ns)
{
    return pauses->is_paused && pauses->changed_ns <= since_ns;
}

/* Whether any of it was. */
static inline bool pauses_touch(const struct pauses *pauses, uint64_t since_ns)
{
    return pauses->is_paused || pauses->changed_ns > since_ns;
}
