#include "record/steering.h"

#include "base/units.h"
#include "record/notes.h"

#define LISTEN_EVERY_NS (5 * NS_PER_MS)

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
    if (!steering->link || now_ns - steering->listened_ns < LISTEN_EVERY_NS)
        return;
    steering->listened_ns = now_ns;
    steering->has_request = control_link_receive(steering->link, &steering->request);
}

bool steering_apply(struct steering *steering, uint64_t now_ns)
{
    if (steering->resume_ns && now_ns >= steering->resume_ns) {
        steering->resume_ns = 0;
        set_paused(steering, false, now_ns);
    }
    steering->must_stop |= steering->stop_ns && now_ns >= steering->stop_ns;
    if (!steering->has_request)
        return false;

    enum control_action action = steering->request.action;
    if (action == CONTROL_PAUSE || action == CONTROL_RESUME) {
        steering->resume_ns = 0;
        set_paused(steering, action == CONTROL_PAUSE, now_ns);
    }
    if (action == CONTROL_MARK)
        annotations_add_mark(steering->transcriber->annotations, steering->request.name, now_ns);
    steering->must_stop |= action == CONTROL_STOP;
    return action == CONTROL_SNAPSHOT;
}

void steering_answer(struct steering *steering, uint64_t now_ns)
{
    if (!steering->has_request)
        return;
    steering->has_request = false;
    const struct transcriber *transcriber = steering->transcriber;
    control_link_answer(steering->link, &(struct control_reply){
                                            .elapsed_ns = now_ns - steering->start_ns,
                                            .sample_count = transcriber->sample_count,
                                            .lost_count = transcriber->ledger.lost_count,
                                            .is_paused = transcriber->pauses.is_paused,
                                            .has_detached = transcriber->pauses.is_final,
                                        });
}
