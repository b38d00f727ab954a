/* plot.h: a counter's values over time. A zeroed plot is empty. */
#pragma once

#include "base/vec.h"
#include "query/timeline/viewport.h"

struct plot_point {
    uint64_t time_ns;
    double value;
};

/* All three are NAN where there is no value. */
struct plot_range {
    double min, max, last;
};

struct plot {
    VEC(struct plot_point) points; /* Add in any order, and then call plot_finish(). */
    VEC(struct plot_range) chunks;
    struct plot_range whole;
};

void plot_finish(struct plot *plot);
void plot_release(struct plot *plot);

/* Gives one range for each pixel. A value holds until the next. */
void plot_draw(const struct plot *plot, const struct viewport *viewport, struct plot_range *out);
