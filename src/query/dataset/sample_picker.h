/* sample_picker.h: the samples that a query keeps, one by one, from blocks in any order. They are
 * those that selection_make() sums. Threads: no locking. */
#pragma once

#include "query/measure.h"
#include "query/sample_tests.h"

struct picked_sample {
    struct sample_row row; /* Its time is that since the target started, and its weight scaled. */
    uint32_t skid;
    uint64_t number; /* Left to the caller. */
};

struct sample_picker {
    struct sample_tests tests;
    bool tests_frames;
    struct id_map verdicts; /* By stack and skid: 1, plus whether the frames pass. */
    const double *scales;   /* By event. */
    bool *keeps_event;
    bool keeps_time;
};

/* It keeps every event. Release `out` also after a failure. */
struct error *sample_picker_start(const struct profile *profile, const struct query *query,
                                  struct report *report, struct sample_picker *out);
void sample_picker_release(struct sample_picker *picker);
/* Keeps only the event with that name, or CPU time for NULL. */
struct error *sample_picker_choose_event(struct sample_picker *picker, const char *name);

/* False if the query leaves the row out. `row` is one of `part`, with its time as stored. */
bool sample_picker_pick(struct sample_picker *picker, const struct profile_part *part,
                        const struct sample_row *row, struct picked_sample *out);
/* The filters alone, for a row whose time is that since the target started. */
bool sample_picker_passes(struct sample_picker *picker, const struct sample_row *row,
                          uint32_t skid);

/* The other rows only add to the time, or to a count. */
static inline bool sample_was_taken(const struct sample_row *row)
{
    return !(row->flags & (SAMPLE_TIME_ONLY | SAMPLE_COUNT_ONLY));
}
