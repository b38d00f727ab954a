/* syntax.h: takes a list of events apart. It is written as for perf:
 *
 *   list   = group, ...
 *   group  = event | {event, ...}[:MODIFIERS]
 *   event  = NAME[:MODIFIERS] | NAME/term, .../[MODIFIERS]      NAME may be that of a unit
 *   term   = FIELD=VALUE | FIELD | NAME */
#pragma once

#include "base/error.h"
#include "capture/counters/plan.h"

struct event_modifiers {
    bool wants_user, wants_kernel;
    uint32_t least_precision;
    bool reads_group;
};

struct event_term {
    const char *field;
    const char *value; /* NULL if there is none. */
};

struct typed_event {
    const char *text; /* All of it. */
    const char *head;
    const struct event_term *terms; /* Ends with a zeroed one. */
    struct event_modifiers modifiers;
    bool follows; /* It is in the group of the event before it. */
};

struct typed_events {
    VEC(struct typed_event) list;
};

/* Appends the list's events, whose texts are in the arena. Fails with ERROR_USAGE. */
struct error *event_syntax_read(const char *list, struct arena *arena, struct typed_events *out);
/* Of "event=0x3c,edge". */
const struct event_term *event_syntax_terms(const char *text, struct arena *arena);
