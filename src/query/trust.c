#include "query/trust.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/units.h"
#include "query/annotations/annotation_facts.h"
#include "query/job/job_facts.h"
#include "query/leads.h"
#include "query/waits/wait_rows.h"

enum {
    WARNING_LIMIT = 200,       /* The notes of many parts could be any number. */
    LISTED_LIMIT = 3,          /* Of time spans or parts in one warning. */
    FEW_SAMPLES_COUNT = 200,   /* The margin of error is then 7 points. */
    FULL_COPY_LIMIT_HZ = 2000, /* With the usual limit on locked memory. */
};

#define CHECKED_LIMIT_BYTES (16 * MIB) /* A few milliseconds. */
#define NOTICEABLE_DISPLACED_NS (20 * NS_PER_MS)

static const double noticeable_broken_percent = 1, noticeable_unsampled_percent = 5;
static const double noticeable_displaced_percent = 2;

void trust_warn_if_incomplete(const struct profile *profile, struct report *report)
{
    VEC_EACH(warning, &job_facts_of(profile)->warnings)
        report_warn(report, "%s", *warning);
    const struct profile_part *original = NULL, *copy = NULL;
    if (profile_find_copy(profile, &original, &copy))
        report_warn(report,
                    "%s and %s hold the same time of one run, which counts twice; leave one out.",
                    original->path, copy->path);
    size_t part_count = 0, incomplete_count = 0;
    const char *const *problems = profile_problems(profile, &incomplete_count);
    for (size_t i = 0; i < MIN(incomplete_count, LISTED_LIMIT); i++)
        report_warn(report, "%s.", problems[i]);
    const struct profile_part *parts = profile_parts(profile, &part_count);
    for (size_t i = 0; i < part_count; i++) {
        const char *reason = store_reader_incomplete_reason(parts[i].reader);
        if (reason && ++incomplete_count <= LISTED_LIMIT)
            report_warn_and_lead(report, LEAD_TO_TIMELINE, "%s is incomplete: %s.", parts[i].path,
                                 reason);
    }
    if (incomplete_count > LISTED_LIMIT)
        report_warn(report, "%zu more parts are incomplete; 'hotspur verify' checks each.",
                    incomplete_count - LISTED_LIMIT);
}

void trust_warn_of_damage(const struct profile_scan *scan, struct report *report)
{
    if (scan->first_damage)
        report_warn(report, "The result is incomplete: %" PRIu64 " %s cannot be read. In %s.",
                    scan->damaged_row_count, schema_tables[scan->table].name,
                    error_message(scan->first_damage));
}

bool trust_look_for_damage(const struct profile *profile)
{
    size_t part_count = 0;
    const struct profile_part *parts = profile_parts(profile, &part_count);
    uint64_t size_bytes = 0;
    for (size_t i = 0; i < part_count; i++) {
        VEC_EACH(block, &store_reader_layout(parts[i].reader)->blocks)
            size_bytes += block_end(block) - block->file_offset;
    }
    if (size_bytes > CHECKED_LIMIT_BYTES)
        return false;
    for (size_t i = 0; i < part_count; i++)
        store_reader_look_for_damage(parts[i].reader);
    return true;
}

bool trust_is_complete(const struct profile *profile)
{
    size_t part_count = 0;
    const struct profile_part *parts = profile_parts(profile, &part_count);
    for (size_t i = 0; i < part_count; i++) {
        if (store_reader_incomplete_reason(parts[i].reader))
            return false;
    }
    size_t problem_count = 0;
    profile_problems(profile, &problem_count);
    return !problem_count && !job_facts_of(profile)->lacks_ranks;
}

static void warn_of_lost_samples(const struct profile *profile, struct report *report)
{
    uint64_t lost_count = profile_statistic(profile, STATISTIC_LOST_SAMPLES);
    if (!lost_count)
        return;
    const struct loss_row *losses = profile_rows(profile, TABLE_LOSSES);
    uint32_t span_count = profile_count(profile, TABLE_LOSSES);
    CLEANUP(text_release) struct text spans = {0};
    for (uint32_t id = 1; id <= MIN(span_count, LISTED_LIMIT); id++) {
        const struct profile_part *part = profile_part_of(profile, TABLE_LOSSES, id);
        text_printf(&spans, "%s %" PRIu64 " from %.3f s to %.3f s", id > 1 ? "," : ":",
                    losses[id].count, units_seconds(profile_part_time(part, losses[id].start_ns)),
                    units_seconds(profile_part_time(part, losses[id].end_ns)));
    }
    if (span_count > LISTED_LIMIT)
        text_printf(&spans, ", and the rest in %" PRIu32 " more spans", span_count - LISTED_LIMIT);
    report_warn_and_lead(
        report, LEAD_TO_TIMELINE,
        "%" PRIu64 " samples were lost because the recorder fell behind%s. What ran then "
        "is under-counted; record at a lower --frequency, or leave the recorder a core.",
        lost_count, text_string(&spans));
}

static const char *remedy_for_broken(const struct profile *profile, const struct doubts *doubts)
{
    size_t part_count = 0;
    const struct store_reader *reader = profile_parts(profile, &part_count)->reader;
    uint64_t source = store_reader_statistic(reader, STATISTIC_STACK_SOURCE);
    bool are_cut = doubts->cut_count * 2 > doubts->broken_count;
    if (source == STACK_SOURCE_NONE)
        return "The perf.data has no callers in user code; 'perf record --call-graph dwarf' adds "
               "them.";
    if (source == STACK_SOURCE_PERF_CHAINS)
        return are_cut ? "Most reached the limit of kernel.perf_event_max_stack."
                       : "perf followed frame pointers; build with -fno-omit-frame-pointer, or use "
                         "'perf record --call-graph dwarf'.";
    if (source == STACK_SOURCE_PERF_COPIES && are_cut)
        return "Most went past perf's copy of the stack; 'perf record --call-graph dwarf,65528' "
               "copies more.";
    if (doubts->narrow_count * 2 > doubts->broken_count)
        return "Most are in 32-bit code, which gets no callers.";
    if (source == STACK_SOURCE_PERF_COPIES)
        return "Unwinding needs the binaries that ran, with their unwind tables.";
    if (are_cut && store_reader_statistic(reader, STATISTIC_FREQUENCY_HZ) > FULL_COPY_LIMIT_HZ &&
        strcmp(store_reader_property(reader, PROPERTY_COLLECTOR), "perf") == 0)
        return "Most went past a sample's copy of the stack, which shrinks at high frequencies "
               "to fit the buffers; record at a lower --frequency, or allow "
               "larger buffers by raising 'ulimit -l'.";
    if (are_cut)
        return "Most went past a sample's copy of the stack, by their depth or from a signal "
               "stack, and the thread had moved on before the rest could be read; 'hotspur doctor' "
               "checks what this needs.";
    return "Code needs unwind tables: -fasynchronous-unwind-tables, or .cfi lines in assembly. JIT "
           "code is surest with frame pointers.";
}

uint64_t trust_run_ns(const struct profile *profile)
{
    size_t part_count = 0;
    const struct profile_part *parts = profile_parts(profile, &part_count);
    uint64_t longest_ns = 0;
    for (size_t i = 0; i < part_count; i++) {
        uint64_t end_ns = store_reader_statistic(parts[i].reader, STATISTIC_END_NS);
        longest_ns = MAX(longest_ns, profile_part_time(&parts[i], end_ns));
    }
    return longest_ns;
}

uint64_t trust_elapsed_ns(const struct selection *selection)
{
    uint64_t length_ns = trust_run_ns(selection->profile);
    uint64_t end_ns = MIN(length_ns, query_end_ns(selection->query));
    return end_ns - MIN(end_ns, selection->query->from_ns);
}

/* False, and no warning, unless recording was paused for most of the run. */
static bool blame_pauses(const struct selection *selection, struct report *report)
{
    size_t part_count = 0;
    profile_parts(selection->profile, &part_count);
    double percent =
        report_percent(profile_statistic(selection->profile, STATISTIC_PAUSED_NS) / part_count,
                       trust_run_ns(selection->profile));
    if (percent <= 50)
        return false;
    report_warn_and_lead(report, LEAD_TO_TIMELINE,
                         "Too few samples (%" PRIu64
                         ") for reliable shares: recording was paused for %.0f%% "
                         "of the run. %s",
                         selection->sample_count, fmin(percent, 100),
                         selection->sample_count
                             ? "Record more of it, or at a higher --frequency."
                             : "Resume it with 'hotspur control RESULT resume', __itt_resume() or "
                               "HOTSPUR_RESUME(), or record without --start-paused and --delay.");
    return true;
}

static void warn_of_displaced_time(const struct selection *selection, struct report *report)
{
    uint64_t displaced_ns = profile_statistic(selection->profile, STATISTIC_DISPLACED_NS);
    if (displaced_ns >= NOTICEABLE_DISPLACED_NS &&
        report_percent(displaced_ns, selection->time_ns) >= noticeable_displaced_percent)
        report_warn(report,
                    "In the whole recording, %.3f s shows at system calls or page faults but was "
                    "spent in the code around them, where ptrace is too slow to stop; to see that "
                    "code, use the perf collector.",
                    units_seconds(displaced_ns));
}

void trust_warn_of_selection(const struct selection *selection, struct report *report)
{
    const struct query *query = selection->query;
    if (measure_time(query) != QUERY_TIME_CPU)
        wait_rows_warn(selection->profile, report);
    if (selection->bundles.count == 0 && (query->from_ns || query->has_to))
        report_warn(report, "No sample in that time range is kept; the run lasted %.3f s.",
                    units_seconds(trust_run_ns(selection->profile)));
    else if (selection->sample_count == 0 && measure_time(query) == QUERY_TIME_CPU &&
             query->filters.count == 0 && query->under.count == 0)
        blame_pauses(selection, report);
    warn_of_lost_samples(selection->profile, report);
    if (measure_time(query) != QUERY_TIME_WAIT)
        warn_of_displaced_time(selection, report);
    const struct doubts *doubts = &selection->doubts;
    double broken_percent = report_percent(doubts->broken_count, selection->sample_count);
    if (broken_percent >= noticeable_broken_percent)
        report_warn_and_lead(
            report, LEAD_TO_BROKEN_STACKS,
            "%.1f%% of the stacks are broken, in %s. Their self time is right, but their "
            "outer callers are missing, and they hang under [broken stack]. %s",
            broken_percent, doubts->broken_modules, remedy_for_broken(selection->profile, doubts));
    if (doubts->hidden_ns > selection->time_ns / 2)
        report_warn_and_lead(
            report, lead_to_threads("function=[system]"),
            "%.1f%% of the time is [system], in stacks with no user code. %s",
            report_percent(doubts->hidden_ns, selection->time_ns),
            query->stack_mode == STACK_MODE_JIT
                ? "Here only JIT code counts as that; --stack-mode all shows the rest."
                : "If your code is in a system folder, name it with --user-code MODULE.");
}

double trust_margin_percent(uint64_t sample_count)
{
    const double z_95 = 1.96;
    return sample_count ? fmin(100 * z_95 * 0.5 / sqrt((double)sample_count), 100) : 100;
}

static void warn_of_counts(const struct profile *profile, struct report *report)
{
    static const struct {
        enum statistic statistic;
        const char *before, *after;
    } kinds[] = {
        {STATISTIC_LOST_RECORDS, "Records of threads, mappings or switches were lost",
         "some names or times may be wrong; record at a lower --frequency"},
        {STATISTIC_THROTTLES, "The kernel throttled sampling",
         "those moments have too few samples; record at a lower --frequency"},
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        uint64_t count = profile_statistic(profile, kinds[i].statistic);
        if (count)
            report_warn_and_lead(report, LEAD_TO_TIMELINE, "%s (%" PRIu64 " in all), so %s.",
                                 kinds[i].before, count, kinds[i].after);
    }
}

static const char *explain_unsampled(const struct selection *selection, bool is_traced)
{
    const struct profile *profile = selection->profile;
    if (is_traced)
        return "threads ran only between two looks of ptrace. Raise --frequency, or use the perf "
               "collector, which also sees brief work among many idle threads.";
    if (profile_statistic(profile, STATISTIC_LOST_SAMPLES))
        return "samples were lost, or threads ended before their next one.";
    /* Each thread leaves less than a period. */
    uint64_t period_ns = selection->time_ns / MAX(selection->sample_count, 1);
    if (selection->doubts.unsampled_ns / 2 / MAX(period_ns, 1) <=
        profile_count(profile, TABLE_THREADS))
        return "threads ended before their next sample. The total is right, but a short thread's "
               "own time can be off by a sample; to see more of them, raise --frequency.";
    return "it is most likely more kernel time, which the system counts only roughly in a short "
           "run.";
}

static void warn_of_gaps(const struct selection *selection, struct report *report)
{
    const struct doubts *doubts = &selection->doubts;
    size_t part_count = 0;
    const struct store_reader *first = profile_parts(selection->profile, &part_count)->reader;
    bool is_traced = strcmp(store_reader_property(first, PROPERTY_COLLECTOR), "ptrace") == 0;
    double kernel_percent = report_percent(doubts->kernel_ns, selection->time_ns);
    if (kernel_percent >= noticeable_unsampled_percent)
        report_warn_and_lead(
            report, lead_to_threads("function=[kernel]"),
            "%.1f%% of the time is [kernel], which %s sample, so it has no callers; 'hotspur "
            "doctor' says how to allow that%s.",
            kernel_percent, is_traced ? "ptrace cannot" : "this user may not",
            is_traced ? " with perf_event" : "");
    double unsampled_percent = report_percent(doubts->unsampled_ns, selection->time_ns);
    if (unsampled_percent >= noticeable_unsampled_percent)
        report_warn_and_lead(report, lead_to_threads("function=[unsampled]"),
                             "%.1f%% of the time is [unsampled]: %s", unsampled_percent,
                             explain_unsampled(selection, is_traced));
}

void trust_warn_of_recording(const struct selection *selection, struct report *report)
{
    const struct note_row *notes = profile_rows(selection->profile, TABLE_NOTES);
    size_t note_count = profile_count(selection->profile, TABLE_NOTES);
    for (size_t id = 1; id <= note_count && report->warnings.count < WARNING_LIMIT; id++)
        report_warn(report, "%s", notes[id].text);
    warn_of_counts(selection->profile, report);
    annotation_facts_warn_of_loss(selection->profile, report);
    annotation_facts_warn_of_oddities(selection->profile, report);
    if (selection->sample_count < FEW_SAMPLES_COUNT && !blame_pauses(selection, report))
        report_warn_and_lead(report, LEAD_TO_SAMPLE_COUNTS,
                             "Too few samples (%" PRIu64
                             ") for reliable shares; record a longer run, or at "
                             "a higher --frequency.",
                             selection->sample_count);
    warn_of_gaps(selection, report);
}
