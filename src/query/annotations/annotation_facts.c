#include "query/annotations/annotation_facts.h"

#include <inttypes.h>

#include "base/interner.h"
#include "base/units.h"
#include "profile/paused_spans.h"
#include "query/leads.h"

enum {
    LISTED_PAUSE_LIMIT = 4
};

uint64_t annotation_facts_row_count(const struct profile *profile, enum table table)
{
    size_t part_count = 0, block_count = 0;
    const struct profile_part *parts = profile_parts(profile, &part_count);
    uint64_t row_count = 0;
    for (size_t part = 0; part < part_count; part++) {
        const struct store_block *blocks =
            store_reader_blocks(parts[part].reader, table, &block_count);
        for (size_t i = 0; i < block_count; i++)
            row_count += blocks[i].row_count;
    }
    return row_count;
}

static bool is_snapshot(const struct profile *profile)
{
    size_t count = 0;
    return *store_reader_property(profile_parts(profile, &count)->reader, PROPERTY_SNAPSHOT);
}

void annotation_facts_warn_of_loss(const struct profile *profile, struct report *report)
{
    uint64_t count = profile_statistic(profile, STATISTIC_LOST_ANNOTATIONS);
    if (count)
        report_warn_and_lead(report, LEAD_TO_TASKS,
                             "Annotations were lost (%" PRIu64
                             " in all), so some tasks are missing or cut "
                             "short; annotate less finely, or leave the recorder a core.",
                             count);
    count = profile_statistic(profile, STATISTIC_CUT_TASKS);
    if (count)
        report_warn_and_lead(
            report, LEAD_TO_TASKS,
            "Tasks and frames that began before the time that --last kept: %" PRIu64
            ". They count from 0 s on, so they seem shorter.",
            count);
    if (is_snapshot(profile) && annotation_facts_row_count(profile, TABLE_TASK_STACKS))
        report_warn_and_lead(report, LEAD_TO_TASKS,
                             "A snapshot lacks the tasks and frames that had not ended; 'hotspots "
                             "--group-by task' has the CPU time of such tasks.");
}

void annotation_facts_warn_of_absence(const struct profile *profile, const char *noun,
                                      struct report *report)
{
    bool is_excerpt = is_snapshot(profile) || profile_statistic(profile, STATISTIC_EARLIER_NS);
    report_warn(report,
                "The result has no %ss%s. A program reports them through Intel's ITT API or "
                "<hotspur/annotate.h>, to the collector that 'hotspur record' names in "
                "INTEL_LIBITTNOTIFY64 unless it is given --no-agent.",
                noun, is_excerpt ? " in the time that --last kept" : "");
    const struct note_row *notes = profile_rows(profile, TABLE_NOTES);
    for (size_t id = 1; id <= profile_count(profile, TABLE_NOTES); id++)
        report_warn(report, "%s", notes[id].text);
}

uint64_t annotation_facts_unserved_count(const struct profile *profile)
{
    const struct unserved_call_row *calls = profile_rows(profile, TABLE_UNSERVED_CALLS);
    uint64_t count = 0;
    for (size_t id = 1; id <= profile_count(profile, TABLE_UNSERVED_CALLS); id++)
        count += calls[id].count;
    return count;
}

const char *annotation_facts_unserved_list(const struct profile *profile, struct arena *arena)
{
    const struct unserved_call_row *calls = profile_rows(profile, TABLE_UNSERVED_CALLS);
    size_t row_count = profile_count(profile, TABLE_UNSERVED_CALLS);
    CLEANUP(interner_release) struct interner names = {0};
    uint64_t *counts = ARENA_ARRAY(arena, uint64_t, row_count + 1);
    for (size_t id = 1; id <= row_count; id++) {
        if (calls[id].count)
            counts[interner_add_string(&names, calls[id].name)] += calls[id].count;
    }
    CLEANUP(text_release) struct text list = {0};
    for (uint32_t id = 1; id <= interner_count(&names); id++)
        text_printf(&list, "%s%s (%" PRIu64 ")", id > 1 ? ", " : "",
                    (const char *)interner_key(&names, id), counts[id]);
    return arena_copy_string(arena, text_string(&list));
}

static void warn_of_pauses(const struct profile *profile, struct report *report)
{
    uint64_t paused_ns = profile_statistic(profile, STATISTIC_PAUSED_NS);
    if (!paused_ns)
        return;
    size_t count = 0;
    const struct paused_span *spans = paused_spans(profile, &report->arena, &count);
    CLEANUP(text_release) struct text list = {0};
    for (size_t i = 0; i < MIN(count, LISTED_PAUSE_LIMIT); i++)
        text_printf(&list, "%s from %.3f s to %.3f s", i ? "," : ":",
                    units_seconds(spans[i].start_ns), units_seconds(spans[i].end_ns));
    if (count > LISTED_PAUSE_LIMIT)
        text_printf(&list, ", and %zu more", count - LISTED_PAUSE_LIMIT);
    report_warn_and_lead(report, LEAD_TO_TIMELINE,
                         "Recording was paused for %.3f s, which CPU times leave out%s.",
                         units_seconds(paused_ns), text_string(&list));
}

void annotation_facts_warn_of_oddities(const struct profile *profile, struct report *report)
{
    static const struct {
        enum statistic statistic;
        const char *what, *outcome;
    } oddities[] = {
        {STATISTIC_STRAY_ENDS, "Stray ends",
         "They ended a task, event, region or frame that was not open, or began before an attach, "
         "and were ignored"},
        {STATISTIC_UNENDED_TASKS, "Tasks that never ended",
         "They last until the end of their thread or of the recording"},
        {STATISTIC_NULL_HANDLES, "Annotations with a null handle", "They go by [unnamed]"},
        {STATISTIC_CUT_TEXTS, "Names or values that were too long", "Their start was kept"},
    };
    for (size_t i = 0; i < COUNT_OF(oddities); i++) {
        uint64_t count = profile_statistic(profile, oddities[i].statistic);
        if (count)
            report_warn_and_lead(report, LEAD_TO_TASKS, "%s: %" PRIu64 ". %s.", oddities[i].what,
                                 count, oddities[i].outcome);
    }
    if (annotation_facts_unserved_count(profile))
        report_warn(report, "Unsupported ITT calls were counted, and had no other effect: %s.",
                    annotation_facts_unserved_list(profile, &report->arena));
    warn_of_pauses(profile, report);
}

const struct task_block_row *annotation_facts_task_blocks(const struct profile *profile)
{
    size_t part_count = 0, block_count = 0;
    const struct profile_part *parts = profile_parts(profile, &part_count);
    for (size_t i = 0; i < part_count; i++) {
        store_reader_blocks(parts[i].reader, TABLE_TASKS, &block_count);
        if (block_count != store_reader_count(parts[i].reader, TABLE_TASK_BLOCKS))
            return NULL;
    }
    return (const struct task_block_row *)profile_rows(profile, TABLE_TASK_BLOCKS) + 1;
}
