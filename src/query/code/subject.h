/* subject.h: the function that a view of code is about, and the samples to show it with. */
#pragma once

#include "query/function_set.h"
#include "query/selection.h"

struct subject {
    struct query query;         /* Without --function, which does not filter in these views. */
    struct selection selection; /* Borrows `query`, so a subject must not move. */
    struct function_set set;    /* `name` is NULL where there is no function. */
    bool *is_inside;            /* By location: in the function, or in code inlined into it. */
};

/* Takes --function if it is given. Release `out`, which must be zeroed, also after a failure. */
struct error *subject_select(const struct profile *profile, const struct query *query,
                             struct report *report, struct subject *out);
/* Without --function, takes the function with the most self time, if any, and says so. */
struct error *subject_default_to_hottest(struct subject *subject, struct report *report);
void subject_release(struct subject *subject);

/* Whether the frame is the function's, or that of code inlined into it. */
bool subject_has_frame(const struct subject *subject, const struct frame *frame);
/* The location as the query shows it: that of the outermost call, if inlines are folded. */
uint32_t subject_shown_location(const struct subject *subject, uint32_t location);
/* The command that adds a function's code and source to the result. */
const char *subject_resolve_command(const struct subject *subject, const char *function,
                                    struct arena *arena);
