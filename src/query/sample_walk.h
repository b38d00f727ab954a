/* sample_walk.h: reads samples on all cores, and finds for each whether the query's range and its
 * filters on samples keep it, and in which context. Only the columns that this takes are read.
 * Contexts are numbered in the order of their first samples, whatever the count of cores. */
#pragma once

#include "profile/block_pass.h"
#include "query/grouping.h"
#include "query/measure.h"
#include "query/sample_tests.h"
#include "query/time_classes.h"

#define SAMPLE_DROPPED (UINT32_MAX - 1)
#define SAMPLE_WALK_COLUMNS (MEASURE_COLUMNS | COLUMN_OF(sample, stack))

/* The second and third are nearly always 0. sample_walk_skid() and sample_walk_class() add what
 * follows from the stack, which can wait until samples have been summed. */
struct sample_mark {
    uint32_t context; /* Or SAMPLE_DROPPED. */
    uint32_t drawn_skid;
    enum time_class kernel_class;
};

/* The samples of one block, with their times since the target started. */
struct sample_run {
    const struct profile_part *part;
    uint32_t highest_stack;
    enum table table;
    const struct sample_row *rows;
    const struct sample_mark *marks;
    size_t count;
};

struct sample_taker {
    void (*take)(void *context, unsigned worker, const struct sample_run *run);
    void *context;
    column_set columns;
    bool needs_order; /* Gets one run at a time, in order. Otherwise threads call it at once. */
};

struct sample_walk {
    const struct profile *profile;
    const struct query *query;
    struct grouping *grouping;
    struct report *report;
    struct sample_tests tests;
    struct time_classes classes;
    VEC(const struct key_use *) uses; /* The filters' and the grouping's keys of samples. */
    bool has_slow_key;                /* Keys are asked about one sample at a time, in order. */
    /* Nothing needs more of a stack than its class, so runs have that, and stack 0. */
    bool forgets_stacks;
    uint32_t highest_stack; /* In the runs. */
    bool corrects;
    bool *draws_skid; /* By stack. NULL if none does. */
};

/* `grouping` may be NULL. Release `out` also after a failure. */
struct error *sample_walk_start(const struct profile *profile, const struct query *query,
                                struct grouping *grouping, struct report *report,
                                struct sample_walk *out);
void sample_walk_release(struct sample_walk *walk);
/* Warns of damage. */
void sample_walk_run(struct sample_walk *walk, const struct row_source *source,
                     const struct sample_taker *taker);

/* Reads only the row's stack, event and flags. */
static inline uint32_t sample_walk_skid(const struct sample_walk *walk,
                                        const struct sample_row *row, uint32_t drawn_skid)
{
    return drawn_skid || !walk->corrects ? drawn_skid : frame_choose_skid(walk->profile, row);
}

static inline enum time_class sample_walk_class(const struct sample_walk *walk, uint32_t stack,
                                                enum time_class kernel_class)
{
    return kernel_class == TIME_EFFECTIVE ? time_classes_of_stack(&walk->classes, stack)
                                          : kernel_class;
}
