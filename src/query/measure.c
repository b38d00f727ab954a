#include "query/measure.h"

static const struct row_source samples = {.table = TABLE_SAMPLES};

const struct row_source *const *measure_sources(const struct query *query)
{
    (void)query;
    static const struct row_source *const of_cpu_time[] = {&samples, NULL};
    return of_cpu_time;
}

uint64_t measure_weigh(const struct query *query, const struct event_row *events, enum table table,
                       const struct sample_row *row)
{
    (void)query;
    (void)table;
    return sample_cpu_ns(events, row);
}
