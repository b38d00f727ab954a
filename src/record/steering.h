/* steering.h: pauses, resumes, marks and stops a recording: by the clock, or at the request of
 * `hotspur control`. Threads: one. */
#pragma once

#include "capture/control_link.h"
#include "record/window/snapshots.h"

/* Set the first three fields, and zero the rest. */
struct steering {
    struct transcriber *transcriber;
    uint64_t start_ns;
    struct snapshots *snapshots; /* NULL without --last. */
    uint64_t resume_ns, stop_ns; /* 0 for never. */
    struct control_link *link;
    struct control_request request;
    uint64_t listened_ns;
    bool has_request, must_stop;
};

void steering_start(struct steering *steering, bool starts_paused, uint64_t delay_ns,
                    uint64_t duration_ns);
/* A failure becomes a note, since the recording is sound without it. */
void steering_listen(struct steering *steering, const char *result_path);
/* Waits for a snapshot under way, and answers who asked for it. */
void steering_finish(struct steering *steering, uint64_t now_ns);
void steering_release(struct steering *steering);

/* How long the recorder may wait before the clock has something to do. */
uint64_t steering_time_left_ns(const struct steering *steering, uint64_t now_ns);

/* Call these three in turn. The drain between the first two takes all that the asker had seen.
 * steering_apply() is true if everything so far must be committed before the third. */
void steering_poll(struct steering *steering, uint64_t now_ns);
bool steering_apply(struct steering *steering, uint64_t now_ns);
void steering_answer(struct steering *steering, uint64_t now_ns);
