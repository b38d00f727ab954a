/* snapshots.h: has a window written when that is asked for, or after a slow frame, one at a time.
 * Threads: one. */
#pragma once

#include "record/transcriber.h"
#include "record/window/slow_frames.h"
#include "record/window/window.h"

/* Set the first four fields, and zero the rest. */
struct snapshots {
    struct window *window;
    struct transcriber *transcriber;
    struct slow_frames slow_frames;
    const char *result_path;
    enum {
        SNAPSHOT_NONE,
        SNAPSHOT_WANTED,
        SNAPSHOT_UNDER_WAY
    } state;
    /* These describe the latest one. Its outcome is its name, or why it failed. */
    bool is_asked_for, has_failed;
    struct text occasion, outcome;
    struct text news; /* Lines for the user, who empties it. */
};

void snapshots_release(struct snapshots *snapshots);

/* Whether one is to start now. If so, commit, and then call snapshots_advance(). */
bool snapshots_want(struct snapshots *snapshots, bool is_asked_for, uint64_t now_ns);
/* True once for each that has ended. */
bool snapshots_advance(struct snapshots *snapshots, bool must_wait);
/* Call after the last frame. Without any, --slow-frame would seem to say that none was slow. */
void snapshots_note_lack_of_frames(struct snapshots *snapshots);
