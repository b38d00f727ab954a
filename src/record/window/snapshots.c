#include "record/window/snapshots.h"

#include "record/notes.h"

void snapshots_release(struct snapshots *snapshots)
{
    text_release(&snapshots->occasion);
    text_release(&snapshots->outcome);
    text_release(&snapshots->news);
}

bool snapshots_want(struct snapshots *snapshots, bool is_asked_for, uint64_t now_ns)
{
    struct transcriber *transcriber = snapshots->transcriber;
    slow_frames_see(&snapshots->slow_frames,
                    annotations_take_slowest_frame(transcriber->annotations), now_ns);
    if (snapshots->state != SNAPSHOT_NONE)
        return false;
    text_set_length(&snapshots->occasion, 0);
    if (!slow_frames_take(&snapshots->slow_frames, now_ns, transcriber->batch,
                          &snapshots->occasion)) {
        if (!is_asked_for)
            return false;
        text_append_string(&snapshots->occasion, "on request");
    }
    snapshots->is_asked_for = is_asked_for;
    snapshots->state = SNAPSHOT_WANTED;
    return true;
}

bool snapshots_advance(struct snapshots *snapshots, bool must_wait)
{
    const char *occasion = text_string(&snapshots->occasion);
    if (snapshots->state == SNAPSHOT_WANTED) {
        window_start_snapshot(snapshots->window, snapshots->result_path, occasion);
        snapshots->state = SNAPSHOT_UNDER_WAY;
    }
    if (snapshots->state == SNAPSHOT_NONE ||
        !(must_wait || window_snapshot_is_over(snapshots->window)))
        return false;
    snapshots->state = SNAPSHOT_NONE;

    CLEANUP(text_release) struct text name = {0};
    CLEANUP(error_cleanup) struct error *error = window_end_snapshot(snapshots->window, &name);
    if (error) {
        notes_add(snapshots->transcriber->batch, "a snapshot %s failed: %s", occasion,
                  error_message(error));
        text_printf(&snapshots->news, "hotspur: a snapshot failed: %s\n", error_message(error));
    } else if (!snapshots->is_asked_for) {
        text_printf(&snapshots->news, "hotspur: wrote %s %s\n", text_string(&name), occasion);
    }
    snapshots->has_failed = error != NULL;
    text_set_length(&snapshots->outcome, 0);
    text_append_string(&snapshots->outcome,
                       error ? error_message(error) : text_base_name(text_string(&name)));
    return true;
}

void snapshots_note_lack_of_frames(struct snapshots *snapshots)
{
    struct transcriber *transcriber = snapshots->transcriber;
    if (snapshots->slow_frames.above_ns && !snapshots->slow_frames.has_seen_frame &&
        !annotations_take_slowest_frame(transcriber->annotations).duration_ns)
        notes_add(transcriber->batch,
                  "--slow-frame had no frames to judge; mark them with HOTSPUR_FRAME or "
                  "__itt_frame_begin_v3, and for --pid start the program as 'hotspur doctor' says");
}
