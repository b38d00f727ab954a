/* significance.h: whether a quantity really differs between two sets of runs. */
#pragma once

#include <stddef.h>

/* One quantity over the runs of one side. A zeroed one has no runs. */
struct observations {
    double count, sum, sum_of_squares;
    double variance_sum; /* What each run knows of its own error, such as that of sampling. */
};

void observations_add(struct observations *observations, double value, double variance);

static inline double observations_mean(const struct observations *observations)
{
    return observations->count ? observations->sum / observations->count : 0;
}

struct change {
    double before, after; /* The means. */
    double error;         /* The standard error of their difference. */
    double chance;        /* That noise alone gives a difference this large, in either direction. */
};

/* Welch's test. Runs are taken to vary by SIGNIFICANCE_LEAST_NOISE beyond their own error; where a
 * side has several and they vary more, that counts instead. */
struct change significance_compare(const struct observations *before,
                                   const struct observations *after);

#define SIGNIFICANCE_LEAST_NOISE 0.025
#define SIGNIFICANCE_LEVEL 0.05
