#include "capture/perf/perf_fitting_linux.h"

#include <errno.h>

#include "base/os_clock.h"
#include "base/units.h"

enum {
    /* Opening more would keep the recorder from its rings for too long. */
    STAND_IN_LIMIT = 256
};
#define LONGEST_FORK_NS NS_PER_S

void perf_fitting_observe(struct perf_fitting *fitting, const struct capture_event *event)
{
    /* After a loss, some threads may be unknown. */
    fitting->has_given_up |= event->kind == CAPTURE_LOST_RECORDS;
    fitting->has_seen_birth |= event->kind == CAPTURE_THREAD_START;
    if (event->kind == CAPTURE_THREAD_START || event->kind == CAPTURE_EXEC ||
        event->kind == CAPTURE_LOST_RECORDS)
        copy_fit_disturb(&fitting->fit);
}

static bool is_of_clock(const struct perf_stream *stream)
{
    return stream->has_samples && !stream->has_counters;
}

static bool open_stand_ins(struct perf_fitting *fitting)
{
    struct perf_event_attr event = fitting->event;
    event.sample_stack_user = fitting->fit.copy_bytes;
    size_t left = STAND_IN_LIMIT;
    VEC_EACH(stream, &fitting->streams->all) {
        if (!is_of_clock(stream))
            continue;
        VEC_EACH(thread, &fitting->threads->by_tid.entries) {
            if (!left-- || (!perf_stream_add_stand_in(stream, &event, (uint32_t)thread->number) &&
                            errno != ESRCH))
                return false;
        }
    }
    return true;
}

static void restore(struct perf_fitting *fitting)
{
    VEC_EACH(stream, &fitting->streams->all) {
        if (is_of_clock(stream))
            perf_stream_end_stand_ins(stream);
    }
    fitting->copy_bytes = 0;
}

/* A thread that is born meanwhile may lack a stand-in, but then its birth restores the rest. */
static void narrow(struct perf_fitting *fitting)
{
    if (fitting->has_given_up || !open_stand_ins(fitting)) {
        fitting->has_given_up = true;
        copy_fit_disturb(&fitting->fit);
        restore(fitting);
        return;
    }
    VEC_EACH(stream, &fitting->streams->all) {
        if (is_of_clock(stream))
            perf_stream_start_stand_ins(stream);
    }
    fitting->copy_bytes = fitting->fit.copy_bytes;
}

void perf_fitting_apply(struct perf_fitting *fitting, struct stack_use use)
{
    uint64_t now_ns = os_clock_monotonic_ns();
    if (!fitting->has_given_up)
        copy_fit_see(&fitting->fit, use);
    if (fitting->copy_bytes && fitting->copy_bytes != fitting->fit.copy_bytes) {
        restore(fitting);
        fitting->restored_ns = now_ns;
    } else if (fitting->has_seen_birth && now_ns - fitting->restored_ns < LONGEST_FORK_NS) {
        restore(fitting); /* A fork that was under way has copied its events as they rested. */
    }
    if (fitting->fit.copy_bytes && !fitting->copy_bytes)
        narrow(fitting);
    fitting->has_seen_birth = false;
}
