#include "analysis/durations.h"

#include "analysis/log_buckets.h"
#include "base/cleanup.h"
#include "base/key_sort.h"

enum {
    PRECISION_BITS = 10
};

static uint64_t middle_of(size_t bucket)
{
    return log_bucket_start(bucket, PRECISION_BITS) + log_bucket_width(bucket, PRECISION_BITS) / 2;
}

static inline void count_in_bucket(struct durations *durations, uint64_t duration_ns)
{
    size_t bucket = log_bucket_of(duration_ns, PRECISION_BITS);
    if (bucket >= durations->values.count)
        VEC_EXTEND(&durations->values, bucket + 1);
    durations->values.items[bucket]++;
}

__attribute__((noinline)) static void turn_into_histogram(struct durations *durations)
{
    CLEANUP(vec_release) __auto_type exact = durations->values;
    durations->values = (__typeof__(exact)){0};
    VEC_EACH(duration_ns, &exact)
        count_in_bucket(durations, *duration_ns);
}

void durations_add(struct durations *durations, uint64_t duration_ns)
{
    if (durations->count == DURATIONS_EXACT_LIMIT)
        turn_into_histogram(durations);
    durations->min_ns = durations->count ? MIN(durations->min_ns, duration_ns) : duration_ns;
    durations->max_ns = MAX(durations->max_ns, duration_ns);
    durations->total_ns += duration_ns;
    durations->count++;
    durations->is_sorted = false;
    if (durations_are_exact(durations))
        VEC_PUSH(&durations->values, duration_ns);
    else
        count_in_bucket(durations, duration_ns);
}

uint64_t durations_percentile_ns(struct durations *durations, unsigned percent)
{
    if (durations->count == 0)
        return 0;
    uint64_t rank = MAX((durations->count * percent + 99) / 100, 1);
    if (durations_are_exact(durations)) {
        if (!durations->is_sorted)
            VEC_SORT_BY_KEY(&durations->values);
        durations->is_sorted = true;
        return durations->values.items[rank - 1];
    }
    size_t bucket = 0;
    for (; durations->values.items[bucket] < rank; bucket++)
        rank -= durations->values.items[bucket];
    return MIN(MAX(middle_of(bucket), durations->min_ns), durations->max_ns);
}

void durations_release(struct durations *durations)
{
    vec_release(&durations->values);
}
