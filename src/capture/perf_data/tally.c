#include "capture/perf_data/tally.h"

#include <inttypes.h>

#include "capture/perf/perf_format.h"

void perf_tally_unsupported(struct perf_tally *tally, uint32_t kind)
{
    tally->unsupported_count++;
    for (size_t i = 0; i < PERF_TALLY_KIND_LIMIT; i++) {
        if (tally->unsupported[i].kind == kind || tally->unsupported[i].count == 0) {
            tally->unsupported[i].kind = kind;
            tally->unsupported[i].count++;
            return;
        }
    }
}

void perf_tally_name_unsupported(const struct perf_tally *tally, struct text *out)
{
#define AS_NAME(id, number) [number] = #id,
    static const char *const names[] = {PERF_KINDS(AS_NAME)};
    uint64_t left_count = tally->unsupported_count;
    for (size_t i = 0; i < PERF_TALLY_KIND_LIMIT && left_count; i++) {
        uint32_t kind = tally->unsupported[i].kind;
        text_printf(out, "%s%" PRIu64 " of type %" PRIu32, i ? ", " : "",
                    tally->unsupported[i].count, kind);
        if (kind < COUNT_OF(names) && names[kind])
            text_printf(out, " (%s)", names[kind]);
        left_count -= tally->unsupported[i].count;
    }
    if (left_count)
        text_printf(out, " and %" PRIu64 " of further types", left_count);
}
