#include "query/waits/lives.h"

#include "base/bisect.h"
#include "query/sample_tests.h"

struct pause_totals {
    const struct paused_span *spans;
    size_t count;
    uint64_t *before_ns; /* For each span, the length of those before it. */
};

/* Spans come part by part, so each part has a run of them. */
static struct pause_totals pauses_of(const struct profile *profile, const struct profile_part *part,
                                     const struct paused_span *all, struct arena *arena)
{
    const struct pause_row *rows = profile_rows(profile, TABLE_PAUSES);
    struct pause_totals totals = {.spans = all};
    uint32_t base = part->id_bases[TABLE_PAUSES];
    for (uint32_t id = 1; id <= base + store_reader_count(part->reader, TABLE_PAUSES); id++) {
        totals.spans += id <= base && rows[id].is_paused;
        totals.count += id > base && rows[id].is_paused;
    }
    totals.before_ns = ARENA_ARRAY(arena, uint64_t, totals.count + 1);
    for (size_t i = 0; i < totals.count; i++)
        totals.before_ns[i + 1] =
            totals.before_ns[i] + totals.spans[i].end_ns - totals.spans[i].start_ns;
    return totals;
}

static uint64_t paused_until(const struct pause_totals *totals, uint64_t time_ns)
{
    size_t before_count = BISECT(i, totals->count, totals->spans[i].end_ns <= time_ns);
    bool is_inside = before_count < totals->count && totals->spans[before_count].start_ns < time_ns;
    return totals->before_ns[before_count] +
           (is_inside ? time_ns - totals->spans[before_count].start_ns : 0);
}

static struct life life_of(const struct thread_row *thread, const struct profile_part *part,
                           const struct query *query, const struct pause_totals *pauses)
{
    uint64_t last_ns =
        thread->end_ns ? thread->end_ns : store_reader_statistic(part->reader, STATISTIC_END_NS);
    uint64_t start_ns = MAX(profile_part_time(part, thread->start_ns), query->from_ns);
    uint64_t end_ns = MIN(profile_part_time(part, last_ns), query_end_ns(query));
    if (start_ns >= end_ns)
        return (struct life){0};
    uint64_t paused_ns = paused_until(pauses, end_ns) - paused_until(pauses, start_ns);
    return (struct life){start_ns, end_ns, end_ns - start_ns - MIN(paused_ns, end_ns - start_ns)};
}

struct error *lives_find(const struct profile *profile, const struct query *query,
                         struct report *report, struct lives *out)
{
    CLEANUP(query_release) struct query of_threads = {.view = query->view};
    VEC_EACH(typed, &query->filters) {
        const struct key *key = filter_key_of(*typed);
        if (key && lives_share_key(key))
            VEC_PUSH(&of_threads.filters, *typed);
    }
    CLEANUP(sample_tests_release) struct sample_tests tests = {0};
    TRY(sample_tests_start(profile, &of_threads, report, &tests));

    uint32_t count = profile_count(profile, TABLE_THREADS);
    *out = (struct lives){ARENA_ARRAY(&report->arena, struct life, count + 1ULL),
                          .are_whole = of_threads.filters.count == query->filters.count &&
                                       !query->under.count && !query->function};
    const struct thread_row *threads = profile_rows(profile, TABLE_THREADS);
    size_t span_count = 0;
    const struct paused_span *spans = paused_spans(profile, &report->arena, &span_count);
    const struct profile_part *part = profile_part_of(profile, TABLE_THREADS, 0);
    struct pause_totals pauses = pauses_of(profile, part, spans, &report->arena);
    for (uint32_t id = 1; id <= count; id++) {
        if (part != profile_part_of(profile, TABLE_THREADS, id)) {
            part = profile_part_of(profile, TABLE_THREADS, id);
            pauses = pauses_of(profile, part, spans, &report->arena);
        }
        if (sample_tests_keep(&tests, &(struct sample_row){.thread = id}))
            out->by_thread[id] = life_of(&threads[id], part, query, &pauses);
    }
    return NULL;
}
