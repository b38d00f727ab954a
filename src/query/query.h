/* query.h: a question about a profile, built from named options, and the call that answers it.
 * Threads: any number of queries may run on one profile at once. */
#pragma once

#include "analysis/code_rules.h"
#include "base/option.h"
#include "profile/profile.h"
#include "query/report.h"

struct view;

enum stack_mode {
    STACK_MODE_ALL,
    STACK_MODE_USER,
    STACK_MODE_USER_PLUS_ONE,
    STACK_MODE_JIT,
};

enum query_time {
    QUERY_TIME_CPU,
    QUERY_TIME_WAIT,
    QUERY_TIME_WALL, /* Running, ready and blocked. */
};

/* Takes a report's rows so far, which are then dropped. So a list of any length fits in memory. */
struct row_sink {
    void (*take)(void *context, const struct report *report);
    void *context;
};

/* Is told of each row of a tree as it is added, and says whether its children are wanted. */
struct row_guide {
    bool (*wants_children)(void *context, const struct report *report);
    void *context;
};

/* What a selection's `time_ns` stands for, where a profile has other events than CPU time. */
enum weighing {
    WEIGH_TIME,         /* Only the chosen event's samples are kept. */
    WEIGH_TIME_OF_ALL,  /* Those of the others stay, and weigh 0. So it is in the next one too. */
    WEIGH_CHOSEN_EVENT, /* Its count, unless the chosen one is CPU time. */
    WEIGH_EACH_EVENT,   /* For each bundle, the count of its own. */
};

/* A zeroed query has every default. It borrows the values given to query_set_option(). */
struct query {
    const struct view *view;
    const char *group_by;      /* KEY[,KEY], or NULL for the view's own. */
    VEC(const char *) filters; /* As typed. */
    VEC(const char *) under;
    const char *function;
    const char *sort;
    const char *event; /* NULL chooses CPU time, or else the event that is most like it. */
    enum weighing weighing;
    uint64_t from_ns, to_ns; /* Since the target started; `to_ns` itself is outside. */
    bool has_to;
    uint64_t limit;
    bool has_limit;
    double min_percent;
    bool has_min_percent;
    bool folds_inlines;
    bool is_raw; /* Attribution. */
    bool is_att_syntax;
    /* A person will read the answer, so a view may leave out small rows, with a note. */
    bool is_for_reading;
    bool is_beside; /* It answers for a table beside another, which has the warnings. */
    /* Its memory must not grow with the samples, at some cost in time. It must be the only such
     * query with a key of tasks on its profile. */
    bool saves_memory;
    enum stack_mode stack_mode;
    enum query_time time;
    struct code_rules rules;
    struct row_sink sink;   /* Optional. */
    struct row_guide guide; /* Optional. */
};

extern const struct option_spec query_options[];
/* Those of them that choose samples and frames, and say nothing of a report's rows. */
extern const struct option_spec query_selection_options[];

/* `name` is that of an entry in query_options. Fails with ERROR_USAGE. */
struct error *query_set_option(struct query *query, const char *name, const char *value);
void query_release(struct query *query);

static inline uint64_t query_end_ns(const struct query *query)
{
    return query->has_to ? query->to_ns : UINT64_MAX;
}

/* Whether no option chooses among samples, frames or rows, or changes how they count. */
bool query_is_plain(const struct query *query);

/* What comes before a view runs, for answers that are no table. Checks the query, which must have a
 * view, and gives the profile as the query shows it. That lives as long as the report. */
struct error *query_prepare(const struct profile *profile, const struct query *query,
                            struct report *report, const struct profile **out);
void query_apply_limit(const struct query *query, struct report *report);
/* The report borrows from the profile. */
struct error *query_run(const struct profile *profile, const struct query *query,
                        struct report **out);
/* Answers the same question with another view, for a table beside the first. `group_by` may be
 * NULL. */
struct error *query_run_beside(const struct profile *profile, const struct query *query,
                               const struct view *view, const char *group_by, uint64_t limit,
                               struct report **out);

/* Appends what the query leaves out, for a title: ", thread=main, from 2 s". */
void query_describe(const struct query *query, struct text *out);
