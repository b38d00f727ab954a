/* wait_rows.h: reads the time that threads were off their CPUs, within a query's range. */
#pragma once

#include "query/measure.h"

/* In the flags of a sample that stands for a wait: 1 + its reason, or WAIT_SAMPLE_READY. Its `cpu`
 * holds the object. Both are for the keys alone. */
enum {
    WAIT_SAMPLE_SHIFT = 24,
    WAIT_SAMPLE_READY = 255,
};

static inline uint32_t wait_sample_state(const struct sample_row *sample)
{
    return sample->flags >> WAIT_SAMPLE_SHIFT;
}

extern const struct row_source wait_rows_blocked, wait_rows_ready;

/* True if any part was recorded with the threading analysis. */
bool wait_rows_exist(const struct profile *profile);
/* Says so if they are missing, or less exact than usual. */
void wait_rows_warn(const struct profile *profile, struct report *report);

/* Also makes its time that since the target started. False if none of it is in the scan's range. */
bool wait_rows_cut_to_range(const struct profile_scan *scan, struct wait_row *row);

/* Rows come cut to the range, with their times since the target started. Of a wait that began
 * before the range, the first has a count. */
typedef void wait_visitor(void *context, const struct wait_row *row);

/* Every row, whatever the filters. */
void wait_rows_scan(const struct profile *profile, const struct query *query, struct report *report,
                    wait_visitor *visit, void *context);
/* Those that the query's filters keep. */
struct error *wait_rows_select(const struct profile *profile, const struct query *query,
                               struct report *report, wait_visitor *visit, void *context);

/* False for a thread that only lost its CPU. A wait may have been woken at once, and have no time.
 */
static inline bool wait_rows_is_wait(const struct wait_row *row)
{
    return row->wait_ns || row->count;
}

/* The row's blocked time, or if it is no wait its ready time, for the keys. */
struct sample_row wait_rows_as_sample(const struct wait_row *row);
