/* control_link.h: how `hotspur control` reaches the recorder that writes a result. Only the same
 * user and root are heard. Threads: one. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

/* In the order of enum control_action. */
#define CONTROL_ACTIONS "pause|resume|mark|snapshot|status|stop"

enum control_action {
    CONTROL_PAUSE,
    CONTROL_RESUME,
    CONTROL_MARK,
    CONTROL_SNAPSHOT,
    CONTROL_STATUS,
    CONTROL_STOP,
    CONTROL_ACTION_COUNT
};

enum {
    CONTROL_NAME_LIMIT_BYTES = 1024,
    CONTROL_REPLY_LIMIT_S = 30,
};

struct control_request {
    uint32_t action;
    char name[CONTROL_NAME_LIMIT_BYTES + 1]; /* Of a mark. */
};

/* The recording as it is after the request. */
struct control_reply {
    uint64_t elapsed_ns, sample_count, lost_count;
    uint32_t is_paused, has_detached;
    uint64_t is_refused; /* The asker is another user, and the rest is zero. */
    /* For a snapshot under --last: the name of its result, or why it has failed. */
    uint64_t has_failed;
    char outcome[CONTROL_NAME_LIMIT_BYTES];
};

struct control_link;

struct error *control_link_open(const char *result_path, struct control_link **out);
void control_link_close(struct control_link *link);

/* The next request, without waiting. Answer it before taking another. */
bool control_link_receive(struct control_link *link, struct control_request *out);
void control_link_answer(struct control_link *link, const struct control_reply *reply);

/* Waits for the reply. Fails with ERROR_NOT_FOUND if no recorder listens. */
struct error *control_link_ask(const char *result_path, const struct control_request *request,
                               struct control_reply *out);
