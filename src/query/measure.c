#include "query/measure.h"

#include "query/view.h"
#include "query/waits/wait_rows.h"

static const struct row_source samples = {.table = TABLE_SAMPLES};

enum query_time measure_time(const struct query *query)
{
    const struct view *view = query->view;
    return view && (view->counts_cpu_time || view->lists_annotations) ? QUERY_TIME_CPU
                                                                      : query->time;
}

const struct row_source *const *measure_sources(const struct query *query)
{
    static const struct row_source *const sources[][4] = {
        [QUERY_TIME_CPU] = {&samples},
        [QUERY_TIME_WAIT] = {&wait_rows_blocked},
        [QUERY_TIME_WALL] = {&samples, &wait_rows_blocked, &wait_rows_ready},
    };
    return sources[measure_time(query)];
}
