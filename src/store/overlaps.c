#include "store/overlaps.h"

#include <inttypes.h>

struct run_span {
    uint64_t start_ns, end_ns;
    size_t earlier_of_run;
};

static uint32_t find_run(struct overlaps *overlaps, const struct store_reader *reader)
{
    const struct anchor_row *anchors = store_reader_rows(reader, TABLE_ANCHORS);
    CLEANUP(text_release) struct text identity = {0};
    text_printf(&identity, "%s %" PRIu64 " %" PRIu64 " %" PRIu64,
                store_reader_property(reader, PROPERTY_HOST),
                store_reader_statistic(reader, STATISTIC_START_NS) -
                    store_reader_statistic(reader, STATISTIC_EARLIER_NS),
                store_reader_statistic(reader, STATISTIC_RANK),
                anchors[MIN(store_reader_count(reader, TABLE_ANCHORS), 1)].wall_ns);
    return interner_add_string(&overlaps->runs, text_string(&identity));
}

size_t overlaps_add(struct overlaps *overlaps, const struct store_reader *reader)
{
    uint32_t run = find_run(overlaps, reader);
    VEC_EXTEND(&overlaps->latest_of_run, (size_t)run + 1);
    struct run_span span = {store_reader_statistic(reader, STATISTIC_START_NS),
                            store_reader_statistic(reader, STATISTIC_END_NS),
                            overlaps->latest_of_run.items[run]};
    span.end_ns = MAX(span.end_ns, span.start_ns);
    VEC_PUSH(&overlaps->spans, span);
    overlaps->latest_of_run.items[run] = overlaps->spans.count;
    for (size_t at = span.earlier_of_run; at; at = overlaps->spans.items[at - 1].earlier_of_run) {
        const struct run_span *other = &overlaps->spans.items[at - 1];
        if (other->start_ns <= span.end_ns && span.start_ns <= other->end_ns)
            return at;
    }
    return 0;
}

void overlaps_release(struct overlaps *overlaps)
{
    interner_release(&overlaps->runs);
    vec_release(&overlaps->latest_of_run);
    vec_release(&overlaps->spans);
}
