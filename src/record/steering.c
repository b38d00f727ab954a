#include "record/steering.h"

#include <stdio.h>

#include "base/units.h"
#include "record/notes.h"

#define LISTEN_EVERY_NS (40 * NS_PER_MS)

static void set_paused(struct steering *steering, bool is_paused, uint64_t now_ns)
{
    pauses_set(&steering->transcriber->pauses, is_paused, now_ns, steering->transcriber->batch);
}

void steering_start(struct steering *steering, bool starts_paused, uint64_t delay_ns,
                    uint64_t duration_ns)
{
    set_paused(steering, starts_paused || delay_ns, steering->start_ns);
    steering->resume_ns = delay_ns ? steering->start_ns + delay_ns : 0;
    steering->stop_ns = duration_ns ? steering->start_ns + delay_ns + duration_ns : 0;
}

void steering_listen(struct steering *steering, const char *result_path)
{
    CLEANUP(error_cleanup) struct error *error = control_link_open(result_path, &steering->link);
    if (error)
        notes_add(steering->transcriber->batch, "'hotspur control' could not be served: %s",
                  error_message(error));
}

void steering_release(struct steering *steering)
{
    control_link_close(TAKE(steering->link));
}

uint64_t steering_time_left_ns(const struct steering *steering, uint64_t now_ns)
{
    uint64_t due_ns = steering->resume_ns ? steering->resume_ns : steering->stop_ns;
    return due_ns ? due_ns - MIN(due_ns, now_ns) : UINT64_MAX;
}

void steering_poll(struct steering *steering, uint64_t now_ns)
{
    if (!steering->link || steering->has_request ||
        now_ns - steering->listened_ns < LISTEN_EVERY_NS)
        return;
    steering->listened_ns = now_ns;
    steering->has_request = control_link_receive(steering->link, &steering->request);
}

static void apply_request(struct steering *steering, uint64_t now_ns)
{
    enum control_action action = steering->request.action;
    if (action == CONTROL_PAUSE || action == CONTROL_RESUME) {
        steering->resume_ns = 0;
        set_paused(steering, action == CONTROL_PAUSE, now_ns);
    }
    if (action == CONTROL_MARK)
        annotations_add_mark(steering->transcriber->annotations, steering->request.name, now_ns);
    steering->must_stop |= action == CONTROL_STOP;
}

static bool is_asked_for_snapshot(const struct steering *steering)
{
    return steering->has_request && steering->request.action == CONTROL_SNAPSHOT;
}

bool steering_apply(struct steering *steering, uint64_t now_ns)
{
    if (steering->resume_ns && now_ns >= steering->resume_ns) {
        steering->resume_ns = 0;
        set_paused(steering, false, now_ns);
    }
    steering->must_stop |= steering->stop_ns && now_ns >= steering->stop_ns;
    if (steering->has_request)
        apply_request(steering, now_ns);
    return steering->snapshots
               ? snapshots_want(steering->snapshots, is_asked_for_snapshot(steering), now_ns)
               : is_asked_for_snapshot(steering);
}

static void send_reply(struct steering *steering, uint64_t now_ns)
{
    const struct transcriber *transcriber = steering->transcriber;
    struct control_reply reply = {
        .elapsed_ns = now_ns - steering->start_ns,
        .sample_count = transcriber->sample_count,
        .lost_count = transcriber->ledger.lost_count,
        .is_paused = transcriber->pauses.is_paused,
        .has_detached = transcriber->pauses.is_final,
    };
    if (steering->snapshots && is_asked_for_snapshot(steering)) {
        reply.has_failed = steering->snapshots->has_failed;
        snprintf(reply.outcome, sizeof reply.outcome, "%s",
                 text_string(&steering->snapshots->outcome));
    }
    steering->has_request = false;
    control_link_answer(steering->link, &reply);
}

/* The link is named after the file, which a snapshot replaces. An asker who waits tries again. */
static void listen_anew(struct steering *steering)
{
    steering_release(steering);
    steering->has_request = false;
    steering_listen(steering, steering->snapshots->result_path);
}

static void answer(struct steering *steering, bool must_wait, uint64_t now_ns)
{
    struct snapshots *snapshots = steering->snapshots;
    bool has_snapshot_ended = snapshots && snapshots_advance(snapshots, must_wait);
    bool awaits_snapshot = snapshots && is_asked_for_snapshot(steering) &&
                           !(has_snapshot_ended && snapshots->is_asked_for);
    if (steering->has_request && !awaits_snapshot)
        send_reply(steering, now_ns);
    if (has_snapshot_ended)
        listen_anew(steering);
}

void steering_answer(struct steering *steering, uint64_t now_ns)
{
    answer(steering, false, now_ns);
}

void steering_finish(struct steering *steering, uint64_t now_ns)
{
    answer(steering, true, now_ns);
    steering_release(steering);
}
