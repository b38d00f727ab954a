#include "record/window/slow_frames.h"

#include <inttypes.h>

#include "base/units.h"
#include "record/notes.h"

/* A task is written when it ends, and some of a frame's end after it. */
#define AFTERMATH_NS (100 * NS_PER_MS)

enum {
    SNAPSHOT_LIMIT = 100
};

void slow_frames_see(struct slow_frames *frames, struct frame_row frame, uint64_t now_ns)
{
    frames->has_seen_frame |= frame.duration_ns > 0;
    if (!frames->above_ns || frames->snapshot_count == SNAPSHOT_LIMIT ||
        frame.duration_ns <= MAX(frames->above_ns, frames->waiting.duration_ns))
        return;
    frames->waiting = frame;
    if (!frames->due_ns)
        frames->due_ns = MAX(now_ns + MIN(AFTERMATH_NS, frames->window_ns / 4),
                             frames->taken_ns ? frames->taken_ns + frames->window_ns / 2 : 0);
}

bool slow_frames_take(struct slow_frames *frames, uint64_t now_ns, struct store_batch *batch,
                      struct text *occasion_out)
{
    if (!frames->due_ns || now_ns < frames->due_ns)
        return false;
    text_printf(occasion_out, "after frame %" PRIu64 " took %.1f ms", frames->waiting.number,
                (double)frames->waiting.duration_ns / (double)NS_PER_MS);
    frames->waiting = (struct frame_row){0};
    frames->due_ns = 0;
    frames->taken_ns = now_ns;
    if (++frames->snapshot_count == SNAPSHOT_LIMIT)
        notes_add(batch,
                  "slow frames caused %d snapshots, and later ones cause none; give a longer "
                  "--slow-frame",
                  SNAPSHOT_LIMIT);
    return true;
}
