/* function_set.h: the functions that a user means by a name. */
#pragma once

#include "profile/frame.h"
#include "query/report.h"

struct function_set {
    const char *name; /* As views show it. */
    bool *functions;  /* By id. */
    bool *addresses;  /* By id: those that have no function, and go by that name. */
    uint32_t first;   /* The lowest id in `functions`, or 0. */
};

/* A plain name covers all its overloads, and NAME(PARAMETERS) one. Scopes and template arguments
 * may be left out where that leaves one name, and so may the tier and file of a script function. An
 * unknown or ambiguous name fails, with a list of the nearest. `out` lives in the arena. */
struct error *function_set_find(const struct profile *profile, const char *typed,
                                struct arena *arena, struct function_set *out);
/* For a view that found it in no stack. */
void function_set_warn_of_absence(const struct function_set *set, bool folds_inlines,
                                  struct report *report);

static inline bool function_set_has(const struct function_set *set, const struct frame *frame)
{
    return frame->function ? set->functions[frame->function] : set->addresses[frame->address];
}
