#include "analysis/durations.h"

#include "analysis/log_buckets.h"
#include "base/cleanup.h"

enum {
    PRECISION_BITS = 10,
    DIGIT_BITS = 8,
    DIGIT_COUNT = 1 << DIGIT_BITS,
    AHEAD_COUNT = 16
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
    CLEANUP(durations_release) struct durations exact = *durations;
    *durations =
        (struct durations){exact.count, exact.total_ns, exact.min_ns, .max_ns = exact.max_ns};
    VEC_EACH(duration_ns, &exact.short_ns)
        count_in_bucket(durations, *duration_ns);
    VEC_EACH(duration_ns, &exact.values)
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
    if (!durations_are_exact(durations))
        count_in_bucket(durations, duration_ns);
    else if (duration_ns <= UINT32_MAX)
        /* Thousands of sets may take turns, which is more than a CPU follows by itself. */
        __builtin_prefetch(VEC_PUSH(&durations->short_ns, (uint32_t)duration_ns) + AHEAD_COUNT, 1);
    else
        VEC_PUSH(&durations->values, duration_ns);
}

/* Finds the duration of that rank, from 1, a digit at a time. That is quicker than to sort. */
static uint64_t select_exactly(const struct durations *durations, uint64_t rank)
{
    const uint64_t least_ns = durations->min_ns;
    uint64_t found = 0; /* The leading digits of its distance from the least. */
    for (uint64_t width = durations->max_ns - least_ns; width > 0; width >>= DIGIT_BITS) {
        unsigned shift = (63 - __builtin_clzll(width)) / DIGIT_BITS * DIGIT_BITS;
        uint32_t counts[DIGIT_COUNT + 1] = {0}; /* The last is for those that lead otherwise. */
        found <<= DIGIT_BITS;
        VEC_EACH(duration_ns, &durations->short_ns)
            counts[MIN(((*duration_ns - least_ns) >> shift) - found, DIGIT_COUNT)]++;
        VEC_EACH(duration_ns, &durations->values)
            counts[MIN(((*duration_ns - least_ns) >> shift) - found, DIGIT_COUNT)]++;
        for (const uint32_t *count = counts; *count < rank; count++, found++)
            rank -= *count;
    }
    return least_ns + found;
}

uint64_t durations_percentile_ns(const struct durations *durations, unsigned percent)
{
    if (durations->count == 0)
        return 0;
    uint64_t rank = MAX((durations->count * percent + 99) / 100, 1);
    if (durations_are_exact(durations))
        return select_exactly(durations, rank);
    size_t bucket = 0;
    for (; durations->values.items[bucket] < rank; bucket++)
        rank -= durations->values.items[bucket];
    return MIN(MAX(middle_of(bucket), durations->min_ns), durations->max_ns);
}

void durations_release(struct durations *durations)
{
    vec_release(&durations->short_ns);
    vec_release(&durations->values);
}
