/* backlog_windows.h: events that wait for a drain, each with a copy of what it points to.
 * A zeroed backlog is empty. Threads: no locking. */
#pragma once

#include "base/text.h"
#include "base/vec.h"
#include "capture/event.h"

struct backlog {
    VEC(struct backlog_entry) entries;
    struct text data;
    uint64_t latest_ns;
};

/* An event that is earlier than the one before it takes that one's time. */
void backlog_add(struct backlog *backlog, const struct capture_event *event);
/* Puts it before those that are later. It must be no earlier than what has been taken. */
void backlog_insert(struct backlog *backlog, const struct capture_event *event);
/* Moves the events up to that time into the empty `out`. */
void backlog_take(struct backlog *backlog, uint64_t until_ns, struct backlog *out);
/* Leaves it empty. */
void backlog_deliver(struct backlog *backlog, const struct capture_sink *sink);
void backlog_release(struct backlog *backlog);

struct backlog_entry {
    struct capture_event event;
    struct capture_sample sample;
    struct capture_wait wait;
    size_t data_at; /* Of its stack, name or path. */
};
