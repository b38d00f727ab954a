#include "query/annotations/histogram.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/log_buckets.h"
#include "base/memory.h"
#include "query/annotations/task_walk.h"
#include "query/view.h"

/* The range is known only at the end, so durations first go into buckets far finer than any bin. */
enum {
    PRECISION_BITS = 9,
    BUCKET_COUNT = 64 << PRECISION_BITS
};

static size_t bucket_of(uint64_t duration_ns)
{
    return log_bucket_of(MIN(duration_ns, INT64_MAX / 2), PRECISION_BITS);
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

struct collector {
    struct histogram_bin *buckets;
    struct durations *durations;
};

static void add(const struct collector *collector, uint64_t id, uint64_t start_ns,
                uint64_t duration_ns)
{
    durations_add(collector->durations, duration_ns);
    join(&collector->buckets[bucket_of(duration_ns)],
         &(struct histogram_bin){.count = 1, id, start_ns, duration_ns});
}

/* A frame that never ended has no duration, as in the frames view. */
static void collect_frames(struct annotation_scan *scan, const struct collector *collector)
{
    while (annotation_scan_next(scan)) {
        if (!(scan->at.frame->flags & TASK_UNENDED))
            add(collector, scan->at.id, scan->at.where.time_ns, scan->at.frame->duration_ns);
    }
}

static void collect_tasks(void *collector, const struct pass_block *pass, const uint32_t *classes)
{
    const struct profile_scan *block = pass->scan;
    const struct task_row *tasks = block->rows;
    uint64_t id_base = annotation_id_base(block->profile, block->part);
    for (size_t i = 0; i < block->row_count; i++) {
        if (classes[i])
            add(collector, id_base + tasks[i].id, profile_part_time(block->part, tasks[i].start_ns),
                tasks[i].duration_ns);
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
        struct histogram_bin bin = {log_bucket_start(bucket, PRECISION_BITS),
                                    .to_ns = log_bucket_start(end, PRECISION_BITS)};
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
    struct collector collector = {buckets, &durations};
    if (table == TABLE_FRAMES)
        collect_frames(&scan, &collector);
    else
        task_walk_run(&scan, (struct task_classifier){0},
                      (struct task_taker){collect_tasks, &collector,
                                          COLUMN_OF(task, start_ns) | COLUMN_OF(task, id)});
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
