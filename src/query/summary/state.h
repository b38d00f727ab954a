/* state.h: what the files of the summary share. */
#pragma once

#include "query/hotspots.h"
#include "query/trust.h"

/* The numbers reach the disk. */
enum top_list {
    TOP_FUNCTIONS,
    TOP_PROGRAMS,
    TOP_TASKS,
    TOP_LIST_COUNT
};

struct summary {
    const struct profile *profile;
    const struct query *asked;
    struct query query; /* The same, but for CPU time whichever event ranks the functions. */
    struct report *report;

    /* All that is taken from the samples. With a digest, the selection has no bundles. */
    struct selection selection;
    uint64_t mpi_ns;
    uint64_t jit_ns, python_ns; /* In or under named JIT code; and else, under the interpreter. */
    bool is_from_digest;
    VEC(struct named_hotspot) stored_tops[TOP_LIST_COUNT];

    bool is_verified; /* Every block was checked. */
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

/* start.c. Release `out` also after a failure. */
struct error *summary_start(const struct profile *profile, const struct query *query,
                            struct report *report, struct summary *out);
void summary_release(struct summary *summary);

/* digest.c: fills all that is taken from the samples. False, and nothing is filled, unless the
 * result has a sound digest that answers the question. */
bool summary_read_digest(struct summary *summary);

/* scripts.c: the first sets `jit_ns` and `python_ns`. The second sets `has_scripts`, and warns
 * where an interpreter hides its functions. */
void summary_measure_scripts(struct summary *summary);
void summary_judge_scripts(struct summary *summary);

/* tops.c */
bool summary_has_top(const struct summary *summary, enum top_list list);
struct error *summary_find_top(const struct summary *summary, enum top_list list, size_t limit,
                               struct report **out);
/* Each adds a section, if the summary has that list. The second also sets `hottest`. */
struct error *summary_tell_top(const struct summary *summary, enum top_list list, const char *title,
                               size_t limit);
struct error *summary_tell_top_functions(struct summary *summary, const char *title, size_t limit);

/* totals.c: the rows of CSV and JSON, and the same for a reader. */
void summary_add_totals(const struct summary *summary);
/* New rows go here, so that a script finds the others where they were. */
void summary_add_last_rows(const struct summary *summary);
void summary_tell_run(const struct summary *summary);
void summary_tell_trust(const struct summary *summary);

/* next_commands.c: each adds a section. They use `hottest`, so they follow the top functions. */
void summary_tell_next_commands(const struct summary *summary);
void summary_tell_next_commands_briefly(const struct summary *summary);
