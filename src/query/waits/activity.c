#include "query/waits/activity.h"

#include <math.h>

#include "base/units.h"
#include "query/trust.h"
#include "query/waits/lives.h"
#include "query/waits/wait_rows.h"

#define SHORTEST_BIN_NS (10 * NS_PER_US)

enum {
    BIN_LIMIT = 1 << 17
};

struct finder {
    struct activity *activity;
    struct lives lives;
};

/* Until they are summed up, bins hold the change from the bin before. */
static void step_at(struct activity *activity, uint64_t time_ns, double running, double ready)
{
    uint64_t since_ns = MIN(MAX(time_ns, activity->from_ns), activity->to_ns) - activity->from_ns;
    struct activity_bin *bin = &activity->bins.items[since_ns / activity->bin_ns];
    double later = (double)(since_ns % activity->bin_ns) / (double)activity->bin_ns;
    bin[0].running += running * (1 - later);
    bin[0].ready += ready * (1 - later);
    bin[1].running += running * later;
    bin[1].ready += ready * later;
}

static void add_span(struct activity *activity, uint64_t start_ns, uint64_t length_ns,
                     double running, double ready)
{
    step_at(activity, start_ns, running, ready);
    step_at(activity, start_ns + length_ns, -running, -ready);
}

static void add_wait(void *context, const struct wait_row *row)
{
    const struct finder *finder = context;
    struct activity *activity = finder->activity;
    if (!finder->lives.by_thread[row->thread].end_ns)
        return;
    activity->ready_ns += row->ready_ns;
    wait_doubts_add(&activity->waits, row);
    if (row->flags & WAIT_MERGED) {
        double ready = (double)row->ready_ns / (double)row->duration_ns;
        double blocked = (double)row->wait_ns / (double)row->duration_ns;
        add_span(activity, row->start_ns, row->duration_ns, -blocked - ready, ready);
    } else {
        add_span(activity, row->start_ns, row->wait_ns, -1, 0);
        add_span(activity, row->start_ns + row->wait_ns, row->ready_ns, -1, 1);
    }
}

static void mark_pauses(const struct profile *profile, struct activity *activity)
{
    CLEANUP(arena_release) struct arena scratch = {0};
    size_t count = 0;
    const struct paused_span *spans = paused_spans(profile, &scratch, &count);
    for (size_t i = 0; i < count; i++) {
        uint64_t start_ns = MAX(spans[i].start_ns, activity->from_ns);
        uint64_t end_ns = MIN(spans[i].end_ns, activity->to_ns);
        if (start_ns >= end_ns)
            continue;
        size_t last = (end_ns - 1 - activity->from_ns) / activity->bin_ns;
        for (size_t at = (start_ns - activity->from_ns) / activity->bin_ns; at <= last; at++)
            activity->bins.items[at].is_paused = true;
    }
}

static uint64_t count_cpus(const struct profile *profile)
{
    size_t count = 0;
    const struct profile_part *parts = profile_parts(profile, &count);
    CLEANUP(interner_release) struct interner hosts = {0};
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++) {
        const struct store_reader *reader = parts[i].reader;
        uint32_t known_count = interner_count(&hosts);
        /* Ranks of one host may each be bound to CPUs of their own. */
        if (interner_add_string(&hosts, store_reader_property(reader, PROPERTY_HOST)) > known_count)
            total += store_reader_statistic(reader, count == 1 ? STATISTIC_USABLE_CPU_COUNT
                                                               : STATISTIC_CPU_COUNT);
    }
    return total;
}

struct error *activity_find(const struct profile *profile, const struct query *query,
                            struct report *report, struct activity *out)
{
    uint64_t to_ns = MIN(MIN(trust_run_ns(profile), query_end_ns(query)), (uint64_t)INT64_MAX);
    uint64_t from_ns = MIN(query->from_ns, to_ns);
    *out =
        (struct activity){from_ns, to_ns, MAX((to_ns - from_ns) / BIN_LIMIT + 1, SHORTEST_BIN_NS),
                          .cpu_count = count_cpus(profile)};
    size_t count = (to_ns - from_ns + out->bin_ns - 1) / out->bin_ns;
    VEC_EXTEND(&out->bins, count + 2);

    struct finder finder = {.activity = out};
    TRY(lives_find(profile, query, report, &finder.lives));
    for (uint32_t id = 1; id <= profile_count(profile, TABLE_THREADS); id++) {
        const struct life *life = &finder.lives.by_thread[id];
        const struct profile_part *part = profile_part_of(profile, TABLE_THREADS, id);
        if (store_reader_statistic(part->reader, STATISTIC_THREADING))
            add_span(out, life->start_ns, life->end_ns - life->start_ns, 1, 0);
    }
    wait_rows_scan(profile, query, report, add_wait, &finder);

    out->bins.count = count;
    double running = 0, ready = 0, most = profile_count(profile, TABLE_THREADS);
    VEC_EACH(bin, &out->bins) {
        running += bin->running;
        ready += bin->ready;
        *bin = (struct activity_bin){fmin(fmax(running, 0), most),
                                     .ready = fmin(fmax(ready, 0), most)};
    }
    mark_pauses(profile, out);
    return NULL;
}

void activity_release(struct activity *activity)
{
    vec_release(&activity->bins);
}

struct activity_totals activity_total(const struct activity *activity)
{
    struct activity_totals totals = {0};
    double bin_ns = (double)activity->bin_ns, cpu_count = (double)activity->cpu_count;
    VEC_EACH(bin, &activity->bins) {
        if (bin->is_paused)
            continue;
        /* An average of 1.25 is one core for three quarters of the time, and two for the rest. */
        double running = cpu_count > 0 ? fmin(bin->running, cpu_count) : bin->running;
        size_t cores = (size_t)running;
        uint64_t more_ns = (uint64_t)llround((running - (double)cores) * bin_ns);
        VEC_EXTEND(&totals.ns_by_cores, cores + 1 + (more_ns > 0));
        totals.ns_by_cores.items[cores] += activity->bin_ns - more_ns;
        totals.ns_by_cores.items[cores + (more_ns > 0)] += more_ns;

        double runnable = bin->running + bin->ready;
        double excess = fmin(fmin(runnable - cpu_count, bin->ready), 1);
        totals.recorded_ns += activity->bin_ns;
        totals.serial_ns += (uint64_t)llround(fmax(1 - fabs(runnable - 1), 0) * bin_ns);
        totals.oversubscribed_ns += (uint64_t)llround(fmax(excess, 0) * bin_ns);
        totals.denied_ns +=
            (uint64_t)llround(fmax(fmin(bin->ready, cpu_count - running), 0) * bin_ns);
        totals.average_cores += running * bin_ns;
        totals.most_runnable = fmax(totals.most_runnable, runnable);
    }
    totals.average_cores /= (double)MAX(totals.recorded_ns, 1);
    return totals;
}
