#include "query/histogram.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "query/annotation_scan.h"
#include "query/view.h"

/* The range is known only at the end, so durations first go into buckets far finer than any bin. */
enum {
    PRECISION_BITS = 9,
    BUCKET_COUNT = 64 << PRECISION_BITS
};

static size_t bucket_of(uint64_t duration_ns)
{
    duration_ns = MIN(duration_ns, INT64_MAX / 2);
    int shift = MAX(63 - __builtin_clzll(duration_ns | 1) - PRECISION_BITS, 0);
    return ((size_t)shift << PRECISION_BITS) + (duration_ns >> shift);
}

static uint64_t bucket_start_ns(size_t bucket)
{
    size_t shift = (MAX(bucket >> PRECISION_BITS, 1) - 1) % 64;
    return (uint64_t)(bucket - (shift << PRECISION_BITS)) << shift;
}

static void join(struct histogram_bin *bin, const struct histogram_bin *part)
{
    if (part->count && (!bin->count || part->slowest_ns > bin->slowest_ns)) {
        bin->slowest_id = part->slowest_id;
        bin->slowest_start_ns = part->slowest_start_ns;
        bin->slowest_ns = part->slowest_ns;
    }
    bin->count += part->count;
}

/* A frame that never ended has no duration, as in the frames view. */
static void collect(struct annotation_scan *scan, struct histogram_bin *buckets,
                    struct durations *durations)
{
    while (annotation_scan_next(scan)) {
        const struct frame_row *frame = scan->at.frame;
        if (frame && frame->flags & TASK_UNENDED)
            continue;
        uint64_t duration_ns =
            frame ? frame->duration_ns : ((const struct task_row *)scan->row)->duration_ns;
        durations_add(durations, duration_ns);
        join(&buckets[bucket_of(duration_ns)],
             &(struct histogram_bin){.count = 1, scan->at.id, scan->at.where.time_ns, duration_ns});
    }
}

static void make_bins(struct histogram *histogram, const struct histogram_bin *buckets,
                      const struct durations *durations, size_t bin_limit)
{
    double least_ns = (double)MAX(durations->min_ns, 1);
    double factor = pow((double)MAX(durations->max_ns, 1) / least_ns, 1 / (double)bin_limit);
    size_t bucket = bucket_of(durations->min_ns), last = bucket_of(durations->max_ns);
    for (size_t i = 1; i <= bin_limit; i++) {
        double edge_ns = fmin(least_ns * pow(factor, (double)i), 0x1p62);
        size_t end = i == bin_limit ? last + 1 : MIN(bucket_of((uint64_t)edge_ns), last);
        if (end <= bucket)
            continue;
        struct histogram_bin bin = {bucket_start_ns(bucket), .to_ns = bucket_start_ns(end)};
        for (; bucket < end; bucket++)
            join(&bin, &buckets[bucket]);
        join(&histogram->whole, &bin);
        VEC_PUSH(&histogram->bins, bin);
    }
}

struct error *histogram_create(const struct profile *profile, const struct query *query,
                               enum table table, size_t bin_limit, struct histogram **out)
{
    struct query asked = *query;
    asked.view = table == TABLE_FRAMES ? &frames_view : &instances_view;
    CLEANUP(histogram_cleanup) struct histogram *histogram = MEMORY_NEW(struct histogram);
    histogram->report = report_create();
    TRY(query_prepare(profile, &asked, histogram->report, &profile));
    CLEANUP(annotation_scan_release) struct annotation_scan scan = {0};
    TRY(annotation_scan_start(profile, &asked, table, 0, histogram->report, &scan));

    CLEANUP(memory_cleanup)
    struct histogram_bin *buckets = memory_alloc(BUCKET_COUNT, sizeof *buckets);
    CLEANUP(durations_release) struct durations durations = {0};
    collect(&scan, buckets, &durations);
    if (durations.count)
        make_bins(histogram, buckets, &durations, bin_limit);
    histogram->total_ns = durations.total_ns;
    histogram->min_ns = durations.min_ns;
    histogram->p50_ns = durations_percentile_ns(&durations, 50);
    histogram->p99_ns = durations_percentile_ns(&durations, 99);
    *out = TAKE(histogram);
    return NULL;
}

void histogram_destroy(struct histogram *histogram)
{
    if (!histogram)
        return;
    report_destroy(histogram->report);
    vec_release(&histogram->bins);
    free(histogram);
}
