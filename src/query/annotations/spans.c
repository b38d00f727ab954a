#include "query/annotations/spans.h"

#include "base/key_sort.h"

static int compare_spans(const void *left, const void *right)
{
    const struct span *a = left, *b = right;
    if (a->process != b->process)
        return COMPARE(a->process, b->process);
    if (a->start_ns != b->start_ns)
        return COMPARE(a->start_ns, b->start_ns);
    if (a->duration_ns != b->duration_ns)
        return COMPARE(b->duration_ns, a->duration_ns);
    return COMPARE(a->id, b->id);
}

static const struct span *innermost_from(const struct spans *spans, const struct span *span,
                                         uint64_t time_ns)
{
    while (span && !span_holds(span, time_ns))
        span = spans_outer(spans, span);
    return span;
}

void spans_order(struct spans *spans, const struct profile *profile)
{
    size_t process_count = profile_count(profile, TABLE_PROCESSES);
    VEC_SORT(&spans->list, compare_spans);
    VEC_EXTEND(&spans->process_starts, process_count + 2);
    struct span *first = spans->list.items;
    VEC_EACH(span, &spans->list) {
        bool follows = span > first && span[-1].process == span->process;
        const struct span *outer = innermost_from(spans, follows ? span - 1 : NULL, span->start_ns);
        span->outer = outer ? (uint32_t)(outer - first) + 1 : 0;
        spans->process_starts.items[span->process + 1]++;
    }
    for (size_t process = 0; process <= process_count; process++)
        spans->process_starts.items[process + 1] += spans->process_starts.items[process];
}

const struct span *spans_at(const struct spans *spans, const struct profile *profile,
                            const struct sample_row *moment)
{
    if (spans->list.count == 0)
        return NULL;
    const struct thread_row *threads = profile_rows(profile, TABLE_THREADS);
    const size_t *starts = &spans->process_starts.items[threads[moment->thread].process];
    const struct span *first = spans->list.items + starts[0];
    size_t count = key_count_up_to(first, starts[1] - starts[0], sizeof *first, moment->time_ns);
    return innermost_from(spans, count ? first + count - 1 : NULL, moment->time_ns);
}

void spans_release(struct spans *spans)
{
    vec_release(&spans->list);
    vec_release(&spans->process_starts);
}
