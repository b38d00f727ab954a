#include "query/waits/wait_doubts.h"

#include <inttypes.h>

#include "base/units.h"
#include "query/waits/wait_rows.h"

static const double noticeable_percent = 5;

void wait_doubts_add(struct wait_doubts *doubts, const struct wait_row *row)
{
    doubts->wait_ns += row->wait_ns;
    doubts->count += row->count;
    doubts->estimated_ns += row->flags & WAIT_ESTIMATED ? row->wait_ns : 0;
    doubts->unknown_ns += row->reason == REASON_UNKNOWN ? row->wait_ns : 0;
}

void wait_doubts_warn(const struct wait_doubts *doubts, struct report *report)
{
    double unknown_percent = report_percent(doubts->unknown_ns, doubts->wait_ns);
    if (unknown_percent >= noticeable_percent && doubts->unknown_ns >= 10 * NS_PER_MS)
        report_warn(report,
                    "%.1f%% of the wait time has no stack or reason: those waits were too short "
                    "and rare to be seen, or the thread may not be looked at, which 'hotspur "
                    "doctor' checks.",
                    unknown_percent);
}

void wait_doubts_tell(const struct wait_doubts *doubts, const struct profile *profile,
                      const struct query *query, const char *noun, struct report *report)
{
    CLEANUP(text_release) struct text title = {0};
    text_printf(&title, "%s: %.3f s %s in %" PRIu64 " wait%s", profile_name(profile),
                units_seconds(doubts->wait_ns), noun, doubts->count, doubts->count == 1 ? "" : "s");
    query_describe(query, &title);
    report->title = arena_copy_string(&report->arena, text_string(&title));
    report->whole_ns = doubts->wait_ns;
    wait_rows_warn(profile, report);
    wait_doubts_warn(doubts, report);
}
