/* runs.h: the two sides of a comparison, each one or more runs of a program. */
#pragma once

#include "query/query.h"

enum side {
    SIDE_BEFORE,
    SIDE_AFTER,
    SIDE_COUNT
};

struct run {
    struct profile *profile;
    enum side side;
};

/* Those before come first, and each side has at least one. */
struct runs {
    VEC(struct run) list;
    size_t counts[SIDE_COUNT];
    bool may_count; /* An event's counts may stand in for time, in columns without "_s". */
};

/* Takes over the profile. */
void runs_add(struct runs *runs, enum side side, struct profile *profile);
void runs_release(struct runs *runs);

/* The run whose names and line numbers a comparison shows: the first after. */
static inline const struct run *runs_reference(const struct runs *runs)
{
    return &runs->list.items[runs->counts[SIDE_BEFORE]];
}

/* The query for one run: filters name a module or file as that run knows it, whichever side's name
 * was typed. It borrows from `query` and `arena`. */
struct query runs_query_for(const struct runs *runs, const struct run *run,
                            const struct query *query, struct arena *arena);

/* "a.hsp", or "3 runs". */
const char *runs_name(const struct runs *runs, enum side side, struct arena *arena);
/* Of what was recorded differently, and of noise that one run a side cannot show. */
void runs_warn(const struct runs *runs, struct report *report);

/* A run's time under a query's filters, and what is needed to know a part's sampling error. */
struct run_time {
    double kept_ns, whole_ns;
    double period_ns; /* The time that one sample stands for. */
    bool is_count;    /* All three count an event instead. */
};

struct error *run_time_find(const struct run *run, const struct query *query, struct run_time *out);
/* The same without the filters. That is nearly always what the query's own `answer` has found. */
struct error *run_time_find_whole(const struct run *run, const struct query *query,
                                  const struct report *answer, struct run_time *out);

/* The whole is the system's own account, so only the split has an error. */
static inline double run_time_variance(const struct run_time *time, double part_ns)
{
    return part_ns < time->whole_ns ? part_ns * time->period_ns * (1 - part_ns / time->whole_ns)
                                    : 0;
}
