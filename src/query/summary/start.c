/* start.c: finds what every form of the summary is made from, and gives its warnings. */
#include "base/units.h"
#include "query/events/event_list.h"
#include "query/job/mpi_time.h"
#include "query/summary/state.h"

enum {
    MANY_PROCESSES_COUNT = 8
};

/* An exec starts new rows at once, under the same ids. An id that comes back later was reused. */
static bool is_reused(uint64_t earlier_end_ns, uint64_t start_ns)
{
    return earlier_end_ns && start_ns > earlier_end_ns + NS_PER_MS;
}

static void count_threads(struct summary *summary)
{
    const struct profile *profile = summary->profile;
    const struct thread_row *threads = profile_rows(profile, TABLE_THREADS);
    const struct process_row *processes = profile_rows(profile, TABLE_PROCESSES);
    /* The latest row of each of the system's ids, in each part. */
    CLEANUP(id_map_release) struct id_map by_tid = {0};
    CLEANUP(id_map_release) struct id_map by_pid = {0};
    bool has_other_name = false;
    for (uint32_t id = 1; id <= profile_count(profile, TABLE_THREADS); id++) {
        uint32_t part = profile_part_of(profile, TABLE_THREADS, id)->id_bases[TABLE_THREADS];
        const struct process_row *process = &processes[threads[id].process];
        uint64_t tid = id_map_pair(part, threads[id].tid), pid = id_map_pair(part, process->pid);
        uint32_t same_tid = id_map_get(&by_tid, tid), same_pid = id_map_get(&by_pid, pid);
        summary->thread_count +=
            !same_tid || is_reused(threads[same_tid].end_ns, threads[id].start_ns);
        summary->process_count +=
            !same_pid || is_reused(processes[threads[same_pid].process].end_ns, process->start_ns);
        id_map_put(&by_tid, tid, id);
        id_map_put(&by_pid, pid, id);
        has_other_name |= strcmp(process->name, processes[threads[1].process].name) != 0;
    }
    summary->has_programs = has_other_name && summary->process_count >= MANY_PROCESSES_COUNT;
}

static struct error *measure(struct summary *summary)
{
    TRY(selection_make(summary->profile, &summary->query, NULL, summary->report,
                       &summary->selection));
    summary->mpi_ns = mpi_time_of_selection(&summary->selection);
    summary_measure_scripts(summary);
    return NULL;
}

struct error *summary_start(const struct profile *profile, const struct query *query,
                            struct report *report, struct summary *out)
{
    *out = (struct summary){.profile = profile, .asked = query, .query = *query, .report = report};
    out->query.event = NULL;
    out->first_part = profile_parts(profile, &out->part_count)->reader;
    out->is_from_digest = summary_read_digest(out);
    if (!out->is_from_digest)
        TRY(measure(out));
    trust_warn_of_recording(&out->selection, report);
    count_threads(out);
    summary_judge_scripts(out);
    struct event_list events = event_list_of(profile, &report->arena);
    event_list_warn(&events, report);
    if (out->selection.lacks_time && !query->is_for_reading)
        report_warn(report, "No clock was sampled, so the CPU times are 0 and mean nothing; the "
                            "events view has the counts.");
    report->is_told_in_sections = true;
    return NULL;
}

void summary_release(struct summary *summary)
{
    selection_release(&summary->selection);
    for (enum top_list list = 0; list < TOP_LIST_COUNT; list++)
        vec_release(&summary->stored_tops[list]);
}
