#include "query/timeline/cpu_use.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/os_thread.h"
#include "query/selection.h"
#include "query/view.h"

enum {
    LENGTH_BITS = 36, /* 68 s. */
    STRETCH_BITS = 6,
    USER_BITS = 64 - LENGTH_BITS - STRETCH_BITS,
    CHUNK_SLICE_COUNT = 1024,
    JOINED_LIMIT = 64, /* Longer slices would make their chunks overlap. */
    JITTER_PARTS = 32,
};

#define LENGTH_LIMIT_NS ((UINT64_C(1) << LENGTH_BITS) - 1)

/* The time that one sample stands for, or several in a row. */
struct slice {
    int64_t end_ns;
    uint64_t length_ns : LENGTH_BITS;
    uint64_t stretch : STRETCH_BITS; /* It is spread over this many times its length. */
    uint64_t user : USER_BITS;
};

static int64_t span_of(const struct slice *slice)
{
    return (int64_t)slice->length_ns * (int64_t)slice->stretch;
}

/* The time between a thread's last two rows from the system's accounts. */
struct interval {
    uint64_t start_ns, end_ns;
};

/* What the slices of one colour on one set of tracks have in common. */
struct user {
    uint32_t thread, fiber;
    enum time_class time_class;
    uint64_t total_ns;
};

struct chunk {
    int64_t start_ns, end_ns;
};

struct cpu_use {
    struct report *report;
    VEC(struct slice) slices; /* Nearly in order of time. */
    VEC(struct user) users;
    VEC(struct chunk) chunks;
};

/* A slice that its thread's next sample may continue. It is written out when none can. */
struct open_slice {
    size_t position; /* Counts from 1. */
    int64_t start_ns, end_ns, length_ns;
    uint32_t user;
};

struct thread_state {
    struct interval interval;
    uint32_t fiber, place; /* The latest. Places count from 1. */
    struct open_slice slice;
};

struct collector {
    struct cpu_use *use;
    struct id_map places; /* By thread and fiber. Each has a user for every class. */
    struct thread_state *threads;
};

static void collector_release(struct collector *collector)
{
    id_map_release(&collector->places);
    free(collector->threads);
}

/* Time that no sample stands for lies somewhere between the samples of its interval. Drawn in one
 * piece at the end, it would pile up on them. */
static uint64_t stretch_of(struct interval *interval, const struct sample_row *sample,
                           uint64_t cpu_ns)
{
    if (!interval->end_ns)
        interval->start_ns = interval->end_ns = sample->time_ns - MIN(sample->time_ns, cpu_ns) + 1;
    if (!(sample->flags & SAMPLE_TIME_ONLY) || !cpu_ns)
        return 1;
    if (sample->time_ns > interval->end_ns)
        *interval = (struct interval){interval->end_ns, sample->time_ns};
    uint64_t stretch = (interval->end_ns - interval->start_ns) / cpu_ns;
    return MAX(1, MIN(stretch, (1 << STRETCH_BITS) - 1));
}

static uint32_t user_of(struct collector *collector, const struct sample_row *sample,
                        enum time_class time_class)
{
    struct thread_state *thread = &collector->threads[sample->thread];
    __auto_type users = &collector->use->users;
    if (!thread->place || thread->fiber != sample->fiber) {
        thread->fiber = sample->fiber;
        thread->place =
            id_map_intern(&collector->places, id_map_pair(sample->thread, sample->fiber));
        for (enum time_class i = 0; users->count < (size_t)thread->place * TIME_CLASS_COUNT; i++)
            VEC_PUSH(users, (struct user){sample->thread, sample->fiber, .time_class = i});
    }
    return (thread->place - 1) * TIME_CLASS_COUNT + time_class;
}

/* The samples of a busy thread follow each other without a gap, but for the timer's jitter. Joining
 * them keeps all their time, and moves none by more than a small part of a sample's length. */
static bool continues(const struct open_slice *slice, uint32_t user, int64_t end_ns, int64_t cpu_ns)
{
    int64_t length_ns = slice->length_ns + cpu_ns;
    return slice->position && slice->user == user &&
           length_ns <= MIN(cpu_ns * JOINED_LIMIT, (int64_t)LENGTH_LIMIT_NS) &&
           llabs(end_ns - length_ns - slice->start_ns) <= cpu_ns / JITTER_PARTS;
}

static void close_slice(struct cpu_use *use, const struct open_slice *slice)
{
    if (slice->position)
        use->slices.items[slice->position - 1] =
            (struct slice){slice->end_ns, slice->length_ns, 1, slice->user};
}

static void add_slice(void *context, const struct sample_row *sample, uint64_t cpu_ns,
                      enum time_class time_class)
{
    struct collector *collector = context;
    struct thread_state *thread = &collector->threads[sample->thread];
    uint64_t stretch = stretch_of(&thread->interval, sample, cpu_ns);
    if (!cpu_ns)
        return;
    uint32_t user = user_of(collector, sample, time_class);
    int64_t end_ns = (int64_t)MIN(sample->time_ns, TIMELINE_END_NS);
    int64_t length_ns = (int64_t)MIN(cpu_ns, LENGTH_LIMIT_NS);
    if (stretch == 1 && continues(&thread->slice, user, end_ns, length_ns)) {
        thread->slice.end_ns = end_ns;
        thread->slice.length_ns += length_ns;
        return;
    }
    VEC_PUSH(&collector->use->slices, (struct slice){end_ns, length_ns, stretch, user});
    if (stretch > 1)
        return;
    close_slice(collector->use, &thread->slice);
    thread->slice = (struct open_slice){collector->use->slices.count, end_ns - length_ns, end_ns,
                                        length_ns, user};
}

static void sum_up(struct cpu_use *use)
{
    for (size_t i = 0; i < use->slices.count; i++) {
        const struct slice *slice = &use->slices.items[i];
        if (i % CHUNK_SLICE_COUNT == 0)
            VEC_PUSH(&use->chunks, (struct chunk){INT64_MAX, 0});
        struct chunk *chunk = &use->chunks.items[i / CHUNK_SLICE_COUNT];
        chunk->start_ns = MIN(chunk->start_ns, slice->end_ns - span_of(slice));
        chunk->end_ns = MAX(chunk->end_ns, slice->end_ns);
        use->users.items[slice->user].total_ns += slice->length_ns;
    }
}

struct error *cpu_use_create(const struct profile *profile, const struct query *query,
                             struct cpu_use **out)
{
    struct query asked = *query;
    asked.view = &hotspots_view;
    asked.group_by = NULL;
    asked.time = QUERY_TIME_CPU;
    CLEANUP(cpu_use_cleanup) struct cpu_use *use = MEMORY_NEW(struct cpu_use);
    use->report = report_create();
    TRY(query_prepare(profile, &asked, use->report, &profile));
    CLEANUP(collector_release) struct collector collector = {.use = use};
    collector.threads = memory_alloc((size_t)profile_count(profile, TABLE_THREADS) + 1,
                                     sizeof(struct thread_state));
    const struct sample_observer observer = {add_slice, &collector,
                                             COLUMN_OF(sample, thread) | COLUMN_OF(sample, fiber)};
    TRY(selection_observe(profile, &asked, &observer, use->report));
    for (size_t id = 0; id <= profile_count(profile, TABLE_THREADS); id++)
        close_slice(use, &collector.threads[id].slice);
    sum_up(use);
    *out = TAKE(use);
    return NULL;
}

void cpu_use_destroy(struct cpu_use *use)
{
    if (!use)
        return;
    report_destroy(use->report);
    vec_release(&use->slices);
    vec_release(&use->users);
    vec_release(&use->chunks);
    free(use);
}

const struct report *cpu_use_report(const struct cpu_use *use)
{
    return use->report;
}

static uint32_t track_of(const struct tracks *tracks, enum track_kind kind, uint32_t id)
{
    return tracks_find(tracks, (struct track_owner){kind, .id = id});
}

/* The next track that includes this one's time: thread, process, all, and then 0. */
static uint32_t wider_track(const struct tracks *tracks, uint32_t id)
{
    uint32_t parent = tracks->list.items[id].parent;
    return parent || id == TRACKS_ALL_ID ? parent : TRACKS_ALL_ID;
}

static uint32_t narrowest_track(const struct tracks *tracks, const struct user *user)
{
    uint32_t thread = track_of(tracks, TRACK_THREAD, user->thread);
    return thread ? thread : TRACKS_ALL_ID;
}

uint64_t *cpu_use_totals_ns(const struct cpu_use *use, const struct tracks *tracks)
{
    uint64_t *totals_ns = memory_alloc(tracks->list.count, sizeof *totals_ns);
    VEC_EACH(user, &use->users) {
        totals_ns[track_of(tracks, TRACK_FIBER, user->fiber)] += user->total_ns;
        for (uint32_t id = narrowest_track(tracks, user); id; id = wider_track(tracks, id))
            totals_ns[id] += user->total_ns;
    }
    return totals_ns;
}

static double *first_wanted_row(const struct tracks *tracks, double *const *rows_ns, uint32_t id)
{
    while (id && !rows_ns[id])
        id = wider_track(tracks, id);
    return rows_ns[id];
}

enum {
    STRIPE_COUNT = 8
};

struct drawing {
    const struct cpu_use *use;
    const struct viewport *viewport;
    double *const *targets; /* By user. May hold NULL. */
};

/* `start` and `end` are in pixels. */
static void spread(double *row_ns, double start, double end, double pixel_ns)
{
    for (size_t pixel = start < end ? (size_t)start : SIZE_MAX; (double)pixel < end; pixel++)
        row_ns[pixel] += (MIN(end, (double)pixel + 1) - MAX(start, (double)pixel)) * pixel_ns;
}

/* Each stripe has its own pixels, so threads share none. */
static void draw_stripe(void *context, size_t stripe, unsigned worker)
{
    (void)worker;
    const struct drawing *drawing = context;
    const struct cpu_use *use = drawing->use;
    const int64_t from_ns = (int64_t)drawing->viewport->from_ns;
    const size_t width = drawing->viewport->width;
    const size_t first_pixel = width * stripe / STRIPE_COUNT,
                 end_pixel = width * (stripe + 1) / STRIPE_COUNT;
    const double left = (double)first_pixel, right = (double)end_pixel;
    const double pixel_ns = viewport_pixel_ns(drawing->viewport), scale = 1 / pixel_ns;
    for (size_t i = 0; i < use->chunks.count; i++) {
        if ((double)(use->chunks.items[i].end_ns - from_ns) * scale < left ||
            (double)(use->chunks.items[i].start_ns - from_ns) * scale > right)
            continue;
        const struct slice *slice = use->slices.items + i * CHUNK_SLICE_COUNT;
        const struct slice *last =
            use->slices.items + MIN((i + 1) * CHUNK_SLICE_COUNT, use->slices.count);
        for (; slice < last; slice++) {
            double *row_ns = drawing->targets[slice->user];
            if (!row_ns)
                continue;
            double length_ns = (double)(int64_t)slice->length_ns;
            double end = (double)(slice->end_ns - from_ns) * scale,
                   start = end - (double)span_of(slice) * scale;
            if (start >= left && end < right && (int64_t)start == (int64_t)end)
                row_ns[(int64_t)end] += length_ns;
            else
                spread(row_ns, MAX(start, left), MIN(end, right),
                       pixel_ns / (double)slice->stretch);
        }
    }
}

/* Each slice is drawn once, on the narrowest track that is wanted, or else on its fiber's. */
static void draw_pass(const struct cpu_use *use, const struct tracks *tracks,
                      const struct viewport *viewport, double *const *rows_ns, bool of_fibers)
{
    CLEANUP(memory_cleanup) double **targets = memory_alloc(use->users.count, sizeof *targets);
    bool has_target = false;
    for (size_t i = 0; i < use->users.count; i++) {
        const struct user *user = &use->users.items[i];
        double *row_ns = of_fibers
                             ? rows_ns[track_of(tracks, TRACK_FIBER, user->fiber)]
                             : first_wanted_row(tracks, rows_ns, narrowest_track(tracks, user));
        targets[i] = row_ns ? row_ns + user->time_class * viewport->width : NULL;
        has_target |= row_ns != NULL;
    }
    if (has_target)
        os_thread_for_each(STRIPE_COUNT, draw_stripe, &(struct drawing){use, viewport, targets});
}

void cpu_use_draw(const struct cpu_use *use, const struct tracks *tracks,
                  const struct viewport *viewport, double *const *rows_ns)
{
    draw_pass(use, tracks, viewport, rows_ns, false);
    draw_pass(use, tracks, viewport, rows_ns, true);
    for (uint32_t id = (uint32_t)tracks->list.count - 1; id > TRACKS_ALL_ID; id--) {
        if (!rows_ns[id] || tracks->list.items[id].owner.kind == TRACK_FIBER)
            continue;
        double *wider_ns = first_wanted_row(tracks, rows_ns, wider_track(tracks, id));
        for (size_t i = 0; wider_ns && i < TIME_CLASS_COUNT * viewport->width; i++)
            wider_ns[i] += rows_ns[id][i];
    }
}
