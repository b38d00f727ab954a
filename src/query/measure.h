/* measure.h: which rows a selection folds, and what each weighs. */
#pragma once

#include "query/query.h"

/* A table whose rows have a stack and a weight. */
struct row_source {
    enum table table;
    /* NULL for TABLE_SAMPLES. Writes at most one sample for each row of the scan's block, and gives
     * their count. It leaves out what lies outside the scan's range, and times stay on the part's
     * clock. Several threads call it at once. */
    size_t (*as_samples)(const struct query *query, const struct profile_scan *scan,
                         struct sample_row *out);
};

/* What --time asks for, if the view can show it. */
enum query_time measure_time(const struct query *query);
/* Ends with NULL. */
const struct row_source *const *measure_sources(const struct query *query);

/* What the weighing of a sample reads. */
#define MEASURE_COLUMNS \
    (COLUMN_OF(sample, weight) | COLUMN_OF(sample, event) | COLUMN_OF(sample, flags))

/* `row` may stand for many that have its event and flags, with the sum of their weights. */
static inline uint64_t sample_cpu_ns(const struct event_row *events, const struct sample_row *row)
{
    return row->flags & SAMPLE_TIME_ONLY || events[row->event].flags & EVENT_WEIGHS_NS ? row->weight
                                                                                       : 0;
}
