#include "query/timeline/cpu_peaks.h"

enum {
    /* Bounds the work of a drawing. Further threads count as they are drawn. */
    ADDED_ROW_LIMIT = 128
};

void cpu_peaks_prepare(const struct tracks *tracks, const struct viewport *viewport,
                       double **rows_ns, struct arena *arena)
{
    size_t added_count = 0, value_count = TIME_CLASS_COUNT * viewport->width;
    for (size_t id = 1; id < tracks->list.count && added_count < ADDED_ROW_LIMIT; id++) {
        const struct track *track = &tracks->list.items[id];
        bool is_in_view = track->start_ns < viewport->to_ns && track->end_ns >= viewport->from_ns;
        if (track->owner.kind == TRACK_THREAD && is_in_view && !rows_ns[id] &&
            (rows_ns[TRACKS_ALL_ID] || rows_ns[track->parent])) {
            rows_ns[id] = ARENA_ARRAY(arena, double, value_count);
            added_count++;
        }
    }
}

static double *sum_classes(const double *row_ns, size_t width, struct arena *arena)
{
    double *sums_ns = ARENA_ARRAY(arena, double, width);
    for (size_t i = 0; i < TIME_CLASS_COUNT; i++) {
        for (size_t pixel = 0; pixel < width; pixel++)
            sums_ns[pixel] += row_ns[i * width + pixel];
    }
    return sums_ns;
}

/* Takes what a thread or a fiber has above one core from it, and from the tracks that hold it. */
static void cut_excess(const struct track *track, const struct viewport *viewport, double *own_ns,
                       double *const *sums_ns)
{
    bool is_thread = track->owner.kind == TRACK_THREAD;
    double *process_ns =
        is_thread && track->parent != TRACKS_ALL_ID ? sums_ns[track->parent] : NULL;
    double *all_ns = is_thread ? sums_ns[TRACKS_ALL_ID] : NULL,
           pixel_ns = viewport_pixel_ns(viewport);
    for (size_t pixel = 0; pixel < viewport->width; pixel++) {
        double excess_ns = MAX(own_ns[pixel] - pixel_ns, 0);
        own_ns[pixel] -= excess_ns;
        if (process_ns)
            process_ns[pixel] -= excess_ns;
        if (all_ns)
            all_ns[pixel] -= excess_ns;
    }
}

/* 0 if a part does not say. */
static uint64_t count_cpus(const struct profile *profile)
{
    size_t part_count = 0;
    const struct profile_part *parts = profile_parts(profile, &part_count);
    uint64_t sum = 0;
    for (size_t i = 0; i < part_count; i++) {
        uint64_t count = store_reader_statistic(parts[i].reader, STATISTIC_CPU_COUNT);
        if (!count)
            return 0;
        sum += count;
    }
    return sum;
}

const double *cpu_peaks_ns(const struct tracks *tracks, const struct viewport *viewport,
                           double *const *rows_ns, struct arena *arena)
{
    size_t count = tracks->list.count;
    double **sums_ns = ARENA_ARRAY(arena, double *, count);
    for (size_t id = 1; id < count; id++)
        sums_ns[id] = rows_ns[id] ? sum_classes(rows_ns[id], viewport->width, arena) : NULL;
    for (size_t id = 1; id < count; id++) {
        const struct track *track = &tracks->list.items[id];
        if (sums_ns[id] && (track->owner.kind == TRACK_THREAD || track->owner.kind == TRACK_FIBER))
            cut_excess(track, viewport, sums_ns[id], sums_ns);
    }
    double *peaks_ns = ARENA_ARRAY(arena, double, count);
    double most_ns = (double)count_cpus(tracks->profile) * viewport_pixel_ns(viewport);
    for (size_t id = 1; id < count; id++) {
        for (size_t pixel = 0; sums_ns[id] && pixel < viewport->width; pixel++)
            peaks_ns[id] = MAX(peaks_ns[id], sums_ns[id][pixel]);
        if (most_ns > 0)
            peaks_ns[id] = MIN(peaks_ns[id], most_ns);
    }
    return peaks_ns;
}
