#include "analysis/significance.h"

#include <math.h>

/* A spread from a few runs is often too small, which Student's t allows for. The least noise guards
 * against that too, and is worth about this many degrees of freedom. */
#define FLOOR_FREEDOM 2.0

void observations_add(struct observations *observations, double value, double variance)
{
    observations->count++;
    observations->sum += value;
    observations->sum_of_squares += value * value;
    observations->variance_sum += variance;
}

static double least_variance(const struct observations *side)
{
    double noise = SIGNIFICANCE_LEAST_NOISE * observations_mean(side);
    return side->variance_sum / side->count + noise * noise;
}

/* Of one run, beyond the least. */
static double excess_variance(const struct observations *side)
{
    double squares = side->sum_of_squares - side->sum * observations_mean(side);
    double freedom = side->count - 1;
    return freedom > 0 ? fmax(squares / freedom - least_variance(side), 0) : 0;
}

/* Of the side's mean. A lone run is taken to vary as the other side's do. */
static double mean_variance(const struct observations *side, const struct observations *other)
{
    return (least_variance(side) + excess_variance(side->count > 1 ? side : other)) / side->count;
}

/* Wallace's approximation turns Student's t into a normal deviate. */
static double normal_deviate(double t, double freedom)
{
    return sqrt(freedom * log1p(t * t / freedom) * (1 - 1 / (2 * freedom)));
}

struct change significance_compare(const struct observations *before,
                                   const struct observations *after)
{
    struct change change = {observations_mean(before), observations_mean(after), .chance = 1};
    change.error = sqrt(mean_variance(before, after) + mean_variance(after, before));
    if (!(change.error > 0))
        return change;
    double deviate = fabs(change.after - change.before) / change.error;
    double freedom = before->count + after->count - 2;
    if (freedom > 0)
        deviate = normal_deviate(deviate, freedom + FLOOR_FREEDOM);
    change.chance = erfc(deviate / sqrt(2));
    return change;
}
