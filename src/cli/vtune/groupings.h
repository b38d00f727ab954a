/* groupings.h: VTune's names for our keys, and its ways to show their values. */
#pragma once

#include "base/text.h"
#include "cli/vtune/request.h"
#include "query/report.h"

enum value_form {
    FORM_PLAIN,
    FORM_BASE_NAME,
    FORM_NAME, /* These three are of a thread or a process. */
    FORM_ID,
    FORM_NAME_AND_TID,
    FORM_CPU,
};

struct vtune_grouping {
    const char *name, *title;
    const char *key; /* Ours. */
    enum value_form form;
    const char *nothing;     /* Stands for an empty value, unless it is NULL for [Unknown]. */
    const char *our_nothing; /* Our name for that, if we have one. */
    /* Another grouping whose column comes with this one's, or NULL. */
    const char *before, *detail;
};

/* By its name or its title, in any case. Our own keys are groupings too. */
struct error *vtune_grouping_find(const char *name, struct arena *arena,
                                  struct vtune_grouping *out);
void vtune_grouping_append_names(struct text *out);

/* The cell as VTune shows it. Its text is in the arena. */
struct cell vtune_grouping_show(const struct vtune_grouping *grouping, struct cell cell,
                                struct arena *arena);
/* The opposite: what our filter takes for a value as it is shown. */
const char *vtune_grouping_operand(const struct vtune_grouping *grouping, const char *shown,
                                   struct arena *arena);
