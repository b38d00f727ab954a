/* slow_frames.h: says when a snapshot is due for `--slow-frame`. Every slow frame ends within a
 * snapshot, but those that are near each other share one. Threads: one. */
#pragma once

#include "base/text.h"
#include "store/batch.h"

/* Set the first two fields, and zero the rest. */
struct slow_frames {
    uint64_t above_ns; /* 0 for no snapshots. */
    uint64_t window_ns;
    struct frame_row waiting; /* The slowest since the last snapshot. */
    uint64_t due_ns, taken_ns;
    unsigned snapshot_count;
    bool has_seen_frame;
};

/* Call often, with the slowest frame since the last call, or a zeroed one. */
void slow_frames_see(struct slow_frames *frames, struct frame_row frame, uint64_t now_ns);
/* If one is due, appends its occasion, and counts it as taken. */
bool slow_frames_take(struct slow_frames *frames, uint64_t now_ns, struct store_batch *batch,
                      struct text *occasion_out);
