/* totals.c: what was run, how long it took, and how far its samples can be trusted. */
#include <inttypes.h>

#include "base/units.h"
#include "query/summary/state.h"

static const char *property(const struct summary *summary, enum property name)
{
    return store_reader_property(summary->first_part, name);
}

static uint64_t first_statistic(const struct summary *summary, enum statistic name)
{
    return store_reader_statistic(summary->first_part, name);
}

/* The system gives its account only of a command that has exited. */
static struct cell account_cell(const struct profile *profile, enum statistic statistic)
{
    bool is_known = profile_statistic(profile, STATISTIC_USER_NS) ||
                    profile_statistic(profile, STATISTIC_SYSTEM_NS);
    return is_known ? cell_duration(profile_statistic(profile, statistic)) : (struct cell){0};
}

static struct cell yes_or_no(bool holds)
{
    return cell_text(holds ? "yes" : "no");
}

void summary_add_totals(const struct summary *summary)
{
    const struct profile *profile = summary->profile;
    const struct selection *selection = &summary->selection;
    const struct {
        const char *name;
        struct cell value;
    } rows[] = {
        {"elapsed_s", cell_duration(trust_elapsed_ns(selection))},
        {"cpu_s", cell_duration(selection->time_ns)},
        {"samples", cell_integer(selection->sample_count + selection->other_sample_count)},
        {"lost_samples", cell_integer(profile_statistic(profile, STATISTIC_LOST_SAMPLES))},
        {"broken_stacks", cell_integer(summary->selection.doubts.broken_count)},
        {"lost_annotations", cell_integer(profile_statistic(profile, STATISTIC_LOST_ANNOTATIONS))},
        {"collector", cell_text(property(summary, PROPERTY_COLLECTOR))},
        {"complete", {0}}, /* That is known only when all has been read. */
        {"stitched_stacks", cell_integer(summary->selection.doubts.stitched_count)},
        {"lost_records", cell_integer(profile_statistic(profile, STATISTIC_LOST_RECORDS))},
        {"throttles", cell_integer(profile_statistic(profile, STATISTIC_THROTTLES))},
        {"margin_percent", cell_real(trust_margin_percent(selection->sample_count))},
        {"effective_s", cell_duration(summary->selection.class_ns[TIME_EFFECTIVE])},
        {"spin_s", cell_duration(summary->selection.class_ns[TIME_SPIN])},
        {"overhead_s", cell_duration(summary->selection.class_ns[TIME_OVERHEAD])},
        {"kernel_s", cell_duration(summary->selection.doubts.kernel_ns)},
        {"unsampled_s", cell_duration(summary->selection.doubts.unsampled_ns)},
        {"user_s", account_cell(profile, STATISTIC_USER_NS)},
        {"system_s", account_cell(profile, STATISTIC_SYSTEM_NS)},
        {"recorder_cpu_s", cell_duration(profile_statistic(profile, STATISTIC_RECORDER_CPU_NS))},
        {"frequency_hz", cell_integer(first_statistic(summary, STATISTIC_FREQUENCY_HZ))},
        {"threads", cell_integer(summary->thread_count)},
        {"processes", cell_integer(summary->process_count)},
        {"exit_status", cell_integer(first_statistic(summary, STATISTIC_EXIT_STATUS))},
        {"command", cell_text(property(summary, PROPERTY_COMMAND))},
        {"attached", cell_text(property(summary, PROPERTY_ATTACHED))},
        {"host", cell_text(property(summary, PROPERTY_HOST))},
        {"unsupported_records",
         cell_integer(profile_statistic(profile, STATISTIC_UNSUPPORTED_RECORDS))},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        report_add_pair(summary->report, rows[i].name, rows[i].value);
}

void summary_add_last_rows(const struct summary *summary)
{
    report_add_pair(summary->report, "earlier_s",
                    cell_duration(first_statistic(summary, STATISTIC_EARLIER_NS)));
    report_add_pair(summary->report, "verified", yes_or_no(summary->is_verified));
    VEC_EACH(row, &summary->report->rows) {
        if (strcmp(row->cells[0].text, "complete") == 0)
            row->cells[1] = yes_or_no(trust_is_complete(summary->profile));
    }
}

void summary_tell_run(const struct summary *summary)
{
    uint64_t elapsed_ns = trust_elapsed_ns(&summary->selection);
    report_add_section(summary->report, NULL);
    const char *attached = property(summary, PROPERTY_ATTACHED);
    if (*property(summary, PROPERTY_COMMAND))
        report_add_fact(summary->report, "Command", "%s", property(summary, PROPERTY_COMMAND));
    if (*attached)
        report_add_fact(summary->report, "Attached to", "%s%s",
                        strcmp(attached, "system") ? "process " : "the whole ", attached);
    if (first_statistic(summary, STATISTIC_EXIT_STATUS))
        report_add_fact(summary->report, "Exit status", "%" PRIu64,
                        first_statistic(summary, STATISTIC_EXIT_STATUS));
    if (summary->part_count > 1)
        report_add_fact(summary->report, "Parts",
                        "%zu; the command and machine are those of the first", summary->part_count);
    if (*property(summary, PROPERTY_HOST)) /* An imported file may not say. */
        report_add_fact(summary->report, "Machine", "%s: %s, %" PRIu64 " CPUs, %s",
                        property(summary, PROPERTY_HOST), property(summary, PROPERTY_CPU_MODEL),
                        first_statistic(summary, STATISTIC_CPU_COUNT),
                        property(summary, PROPERTY_SYSTEM));
    if (first_statistic(summary, STATISTIC_FREQUENCY_HZ))
        report_add_fact(summary->report, "Collector", "%s, at %" PRIu64 " Hz",
                        property(summary, PROPERTY_COLLECTOR),
                        first_statistic(summary, STATISTIC_FREQUENCY_HZ));
    else
        report_add_fact(summary->report, "Collector", "%s", property(summary, PROPERTY_COLLECTOR));
    report_add_fact(summary->report, "Elapsed", "%.3f s", units_seconds(elapsed_ns));
    if (first_statistic(summary, STATISTIC_EARLIER_NS))
        report_add_fact(summary->report, "Left out", "the %.3f s before that, by --last",
                        units_seconds(first_statistic(summary, STATISTIC_EARLIER_NS)));
    if (*property(summary, PROPERTY_SNAPSHOT))
        report_add_fact(summary->report, "Snapshot", "written %s",
                        property(summary, PROPERTY_SNAPSHOT));
    if (summary->selection.lacks_time) {
        report_add_fact(summary->report, "CPU time", "unknown, as no clock was sampled");
        return;
    }
    report_add_fact(summary->report, "CPU time",
                    "%.3f s, or %.2f cores, on %zu thread%s in %zu process%s",
                    units_seconds(summary->selection.time_ns),
                    report_percent(summary->selection.time_ns, elapsed_ns) / 100,
                    summary->thread_count, summary->thread_count == 1 ? "" : "s",
                    summary->process_count, summary->process_count == 1 ? "" : "es");
    const uint64_t *class_ns = summary->selection.class_ns;
    if (class_ns[TIME_SPIN] || class_ns[TIME_OVERHEAD])
        report_add_fact(summary->report, "Of that",
                        "%.3f s effective, %.3f s spin, %.3f s overhead",
                        units_seconds(class_ns[TIME_EFFECTIVE]), units_seconds(class_ns[TIME_SPIN]),
                        units_seconds(class_ns[TIME_OVERHEAD]));
}

void summary_tell_trust(const struct summary *summary)
{
    const struct doubts *doubts = &summary->selection.doubts;
    uint64_t count = summary->selection.sample_count, time_ns = summary->selection.time_ns;
    report_add_section(summary->report, "How far to trust this")->holds_warnings = true;
    report_add_fact(summary->report, "Samples", "%" PRIu64 " taken, %" PRIu64 " lost",
                    count + summary->selection.other_sample_count,
                    profile_statistic(summary->profile, STATISTIC_LOST_SAMPLES));
    if (!summary->is_verified)
        report_add_fact(summary->report, "File",
                        "too large to check for damage beyond what this summary reads; 'hotspur "
                        "verify' checks all of it");
    if (count == 0)
        return;
    report_add_fact(summary->report, "Margin",
                    "the error of a share is within %.1f points, 19 times in 20",
                    trust_margin_percent(count));
    report_add_fact(summary->report, "Stacks", "%.1f%% whole; %" PRIu64 " broken%s%s",
                    report_percent(count - doubts->broken_count, count), doubts->broken_count,
                    doubts->broken_count ? ", in " : "", doubts->broken_modules);
    if (doubts->stitched_count)
        report_add_fact(summary->report, "Stitched",
                        "%" PRIu64
                        " stacks (%.1f%%) were deeper than the copy, and were completed from "
                        "the thread's memory or its previous stack",
                        doubts->stitched_count, report_percent(doubts->stitched_count, count));
    if (doubts->kernel_ns)
        report_add_fact(
            summary->report, "[kernel]", "%.3f s (%.1f%%): system time, which could not be sampled",
            units_seconds(doubts->kernel_ns), report_percent(doubts->kernel_ns, time_ns));
    if (doubts->unsampled_ns)
        report_add_fact(
            summary->report, "[unsampled]", "%.3f s (%.1f%%): other time that no sample stands for",
            units_seconds(doubts->unsampled_ns), report_percent(doubts->unsampled_ns, time_ns));
}
