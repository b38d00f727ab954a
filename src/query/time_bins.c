#include "query/time_bins.h"

#include "query/selection.h"
#include "query/trust.h"
#include "query/view.h"

static void add_sample(void *context, const struct sample_row *sample, uint64_t cpu_ns,
                       enum time_class time_class)
{
    (void)time_class;
    struct time_bins *bins = context;
    uint64_t offset_ns = sample->time_ns - MIN(sample->time_ns, bins->from_ns);
    bins->cpu_ns[MIN(offset_ns / bins->width_ns, bins->count - 1)] += cpu_ns;
}

struct error *time_bins_make(const struct profile *profile, const struct query *query, size_t count,
                             struct report *report, struct time_bins *out)
{
    struct query asked = *query;
    asked.view = &hotspots_view;
    TRY(query_prepare(profile, &asked, report, &profile));
    uint64_t end_ns = MIN(trust_run_ns(profile), query_end_ns(query));
    *out = (struct time_bins){
        .from_ns = query->from_ns,
        .width_ns = (end_ns - MIN(end_ns, query->from_ns)) / count + 1,
        .count = count,
        .cpu_ns = ARENA_ARRAY(&report->arena, uint64_t, count),
    };
    return selection_observe(profile, &asked, &(struct sample_observer){add_sample, out, 0},
                             report);
}
