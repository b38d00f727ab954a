#include "query/timeline/thread_states.h"

#include <math.h>
#include <stdlib.h>

#include "base/key_sort.h"
#include "base/memory.h"
#include "query/view.h"
#include "query/waits/lives.h"
#include "query/waits/wait_rows.h"

struct thread_rows {
    VEC(struct wait_row) rows; /* By start. */
    uint64_t longest_ns;
};

struct thread_states {
    struct report *report;
    struct lives lives;
    VEC(struct thread_rows) threads;
    const struct paused_span *pauses;
    size_t pause_count;
};

static void add_row(void *context, const struct wait_row *row)
{
    struct thread_rows *thread = &((struct thread_states *)context)->threads.items[row->thread];
    VEC_PUSH(&thread->rows, *row);
    thread->longest_ns = MAX(thread->longest_ns, row->duration_ns);
}

struct thread_states *thread_states_create(const struct profile *profile)
{
    struct thread_states *states = MEMORY_NEW(struct thread_states);
    const struct query query = {.view = &threads_view, .to_ns = TIMELINE_END_NS, .has_to = true};
    states->report = report_create();
    VEC_EXTEND(&states->threads, (size_t)profile_count(profile, TABLE_THREADS) + 1);
    error_destroy(
        lives_find(profile, &query, states->report, &states->lives)); /* Only filters fail. */
    states->pauses = paused_spans(profile, &states->report->arena, &states->pause_count);
    wait_rows_scan(profile, &query, states->report, add_row, states);
    VEC_EACH(thread, &states->threads)
        VEC_SORT_BY_KEY(&thread->rows);
    return states;
}

void thread_states_destroy(struct thread_states *states)
{
    VEC_EACH(thread, &states->threads)
        vec_release(&thread->rows);
    vec_release(&states->threads);
    report_destroy(states->report);
    free(states);
}

bool thread_states_has(const struct profile *profile, uint32_t thread)
{
    const struct profile_part *part = profile_part_of(profile, TABLE_THREADS, thread);
    return store_reader_statistic(part->reader, STATISTIC_THREADING) != THREADING_NONE;
}

/* The first row that can reach `from_ns`. */
static size_t first_near(const struct thread_rows *thread, uint64_t from_ns)
{
    return VEC_COUNT_BELOW(&thread->rows, from_ns - MIN(from_ns, thread->longest_ns));
}

static void paint(const struct viewport *viewport, uint64_t start_ns, uint64_t length_ns,
                  double share, double *times_ns)
{
    uint64_t from_ns = MAX(start_ns, viewport->from_ns);
    uint64_t to_ns = MIN(start_ns + length_ns, viewport->to_ns);
    if (from_ns >= to_ns || share == 0)
        return;
    double pixel_ns = viewport_pixel_ns(viewport);
    double left = (double)(from_ns - viewport->from_ns) / pixel_ns;
    double right = (double)(to_ns - viewport->from_ns) / pixel_ns;
    for (size_t pixel = (size_t)left; pixel < viewport->width && (double)pixel < right; pixel++)
        times_ns[pixel] +=
            share * pixel_ns * (fmin(right, (double)pixel + 1) - fmax(left, (double)pixel));
}

void thread_states_draw(const struct thread_states *states, uint32_t thread,
                        const struct viewport *viewport, double *times_ns)
{
    size_t width = viewport->width;
    const struct thread_rows *own = &states->threads.items[thread];
    double *ready_ns = times_ns + DRAWN_READY * width;
    for (size_t i = first_near(own, viewport->from_ns);
         i < own->rows.count && own->rows.items[i].start_ns < viewport->to_ns; i++) {
        const struct wait_row *row = &own->rows.items[i];
        double *blocked_ns =
            times_ns + (row->reason == REASON_MUTEX ? DRAWN_MUTEX : DRAWN_BLOCKED) * width;
        double length_ns = (double)row->duration_ns;
        if (row->flags & WAIT_MERGED) {
            paint(viewport, row->start_ns, row->duration_ns, (double)row->wait_ns / length_ns,
                  blocked_ns);
            paint(viewport, row->start_ns, row->duration_ns, (double)row->ready_ns / length_ns,
                  ready_ns);
        } else {
            paint(viewport, row->start_ns, row->wait_ns, 1, blocked_ns);
            paint(viewport, row->start_ns + row->wait_ns, row->ready_ns, 1, ready_ns);
        }
    }
    double *running_ns = times_ns + DRAWN_RUNNING * width;
    const struct life *life = &states->lives.by_thread[thread];
    paint(viewport, life->start_ns, life->end_ns - life->start_ns, 1, running_ns);
    for (const struct paused_span *pause = states->pauses;
         pause < states->pauses + states->pause_count; pause++)
        paint(viewport, pause->start_ns, pause->end_ns - pause->start_ns, -1, running_ns);
    for (size_t pixel = 0; pixel < width; pixel++) {
        double off_ns = ready_ns[pixel] + times_ns[DRAWN_MUTEX * width + pixel] +
                        times_ns[DRAWN_BLOCKED * width + pixel];
        running_ns[pixel] = fmax(running_ns[pixel] - off_ns, 0);
    }
}

static bool carries_on(const struct wait_row *row)
{
    const struct wait_row *before = row - 1;
    return !row->count && !((row->flags | before->flags) & WAIT_MERGED) &&
           row->stack == before->stack && row->start_ns == before->start_ns + before->duration_ns &&
           !row->wait_ns == !before->wait_ns;
}

bool thread_states_find(const struct thread_states *states, uint32_t thread, uint64_t from_ns,
                        uint64_t to_ns, struct found_wait *out)
{
    const struct thread_rows *own = &states->threads.items[thread];
    const struct wait_row *rows = own->rows.items, *best = NULL;
    double most_ns = 0;
    for (size_t i = first_near(own, from_ns); i < own->rows.count && rows[i].start_ns < to_ns;
         i++) {
        double overlap_ns = (double)MIN(rows[i].start_ns + rows[i].duration_ns, to_ns) -
                            (double)MAX(rows[i].start_ns, from_ns);
        overlap_ns *= (double)(rows[i].wait_ns + rows[i].ready_ns) / (double)rows[i].duration_ns;
        if (overlap_ns > most_ns) {
            most_ns = overlap_ns;
            best = &rows[i];
        }
    }
    if (!best)
        return false;
    const struct wait_row *row = best;
    while (row > rows && carries_on(row))
        row--;
    *out = (struct found_wait){*best, *row};
    while (++row < rows + own->rows.count && carries_on(row)) {
        out->whole.duration_ns += row->duration_ns;
        out->whole.wait_ns += row->wait_ns;
        out->whole.ready_ns += row->ready_ns;
    }
    return true;
}
