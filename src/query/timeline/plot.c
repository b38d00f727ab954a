#include "query/timeline/plot.h"

#include <math.h>

#include "base/cleanup.h"
#include "base/key_sort.h"

enum {
    CHUNK_POINT_COUNT = 64
};

static const struct plot_range no_range = {NAN, NAN, NAN};

static void widen(struct plot_range *range, struct plot_range later)
{
    *range =
        (struct plot_range){fmin(range->min, later.min), fmax(range->max, later.max), later.last};
}

/* Of the points from `first` up to `end`, by the chunks that there are so far. */
static struct plot_range range_of(const struct plot *plot, size_t first, size_t end)
{
    struct plot_range range = no_range;
    while (first < end) {
        size_t chunk = first / CHUNK_POINT_COUNT;
        if (first % CHUNK_POINT_COUNT == 0 && end - first >= CHUNK_POINT_COUNT &&
            chunk < plot->chunks.count) {
            widen(&range, plot->chunks.items[chunk]);
            first += CHUNK_POINT_COUNT;
        } else {
            double value = plot->points.items[first++].value;
            widen(&range, (struct plot_range){value, value, value});
        }
    }
    return range;
}

void plot_finish(struct plot *plot)
{
    VEC_SORT_BY_KEY(&plot->points);
    for (size_t end = CHUNK_POINT_COUNT; end <= plot->points.count; end += CHUNK_POINT_COUNT)
        VEC_PUSH(&plot->chunks, range_of(plot, end - CHUNK_POINT_COUNT, end));
    plot->whole = range_of(plot, 0, plot->points.count);
}

void plot_release(struct plot *plot)
{
    vec_release(&plot->points);
    vec_release(&plot->chunks);
}

void plot_draw(const struct plot *plot, const struct viewport *viewport, struct plot_range *out)
{
    double pixel_ns = viewport_pixel_ns(viewport);
    size_t first = VEC_COUNT_BELOW(&plot->points, viewport->from_ns);
    for (size_t pixel = 0; pixel < viewport->width; pixel++) {
        uint64_t end_ns = viewport->from_ns + (uint64_t)ceil((double)(pixel + 1) * pixel_ns);
        size_t end = VEC_COUNT_BELOW(&plot->points, end_ns);
        out[pixel] = range_of(plot, first - (first > 0), end);
        first = end;
    }
}
