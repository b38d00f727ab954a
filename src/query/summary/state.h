/* state.h: what the files of the summary share. */
#pragma once

#include "query/trust.h"

struct summary {
    const struct profile *profile;
    const struct query *asked;
    struct query query; /* The same, but for CPU time whichever event ranks the functions. */
    struct selection selection;
    struct report *report;
    const struct store_reader *first_part;
    size_t part_count;
    size_t thread_count, process_count;
    const char *hottest; /* A function that is worth a closer look, or NULL. */
    bool has_scripts;    /* Much of the time is in or under named JIT code. */
    bool has_programs;   /* There are many processes, of several programs. */
};

static inline bool summary_is_empty(const struct summary *summary)
{
    const struct selection *selection = &summary->selection;
    return !selection->time_ns && !selection->sample_count && !selection->other_sample_count;
}

/* scripts.c: sets `has_scripts`, and warns where an interpreter hides its functions. */
void summary_find_scripts(struct summary *summary);

/* totals.c: the rows of CSV and JSON, and the same for a reader. */
void summary_add_totals(const struct summary *summary);
/* New rows go here, so that a script finds the others where they were. */
void summary_add_last_rows(const struct summary *summary);
void summary_tell_run(const struct summary *summary);
void summary_tell_trust(const struct summary *summary);

/* next_commands.c: each adds a section. They use `hottest`, so they follow the top functions. */
void summary_tell_next_commands(const struct summary *summary);
void summary_tell_next_commands_briefly(const struct summary *summary);
