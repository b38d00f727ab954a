#include "profile/paused_spans.h"

const struct paused_span *paused_spans(const struct profile *profile, struct arena *arena,
                                       size_t *count_out)
{
    const struct pause_row *rows = profile_rows(profile, TABLE_PAUSES);
    uint32_t row_count = profile_count(profile, TABLE_PAUSES);
    struct paused_span *spans = ARENA_ARRAY(arena, struct paused_span, row_count);
    *count_out = 0;
    for (uint32_t id = 1; id <= row_count; id++) {
        if (!rows[id].is_paused)
            continue;
        const struct profile_part *part = profile_part_of(profile, TABLE_PAUSES, id);
        bool was_resumed = id < row_count && profile_part_of(profile, TABLE_PAUSES, id + 1) == part;
        uint64_t end_ns = was_resumed ? rows[id + 1].time_ns
                                      : store_reader_statistic(part->reader, STATISTIC_END_NS);
        spans[(*count_out)++] =
            (struct paused_span){profile_part_time(part, rows[id].time_ns),
                                 profile_part_time(part, MAX(end_ns, rows[id].time_ns)), part};
    }
    return spans;
}
