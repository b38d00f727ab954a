/* repeat.h: gives a piece of code its share of samples. */
#pragma once

#include "../workload.h"

/* Takes what the thread used since the last call off its time. A pause of the whole machine counts
 * as CPU time and gives no samples, so one turn never counts for much. */
static inline int has_time_left(double *left_s, double *since_s)
{
    double now_s = thread_seconds(), used_s = now_s - *since_s;
    *since_s = now_s;
    *left_s -= used_s < 0.004 ? used_s : 0.004;
    return *left_s > 0;
}

#define REPEAT(seconds) \
    for (double left_ = (seconds), since_ = thread_seconds(); has_time_left(&left_, &since_);)
