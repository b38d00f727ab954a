/* trace_states.c: for each thread a lane of its states: running, blocked and ready. */
#include "base/key_sort.h"
#include "export/trace.h"
#include "query/waits/lives.h"
#include "query/waits/wait_names.h"

/* Above every instance id, with which it shares the ids of overlapping slices. */
#define FIRST_MERGED_ID (UINT64_C(1) << 62)

struct writer {
    struct trace *trace;
    struct lives lives; /* Each start moves on, to where the thread's latest slice ended. */
    uint64_t merged_count;
    const struct profile_part *part;
    VEC(struct paused_span) pauses; /* Of that part. */
};

static void writer_release(struct writer *writer)
{
    vec_release(&writer->pauses);
}

static struct trace_slice slice_of(struct writer *writer, uint32_t thread, const char *name,
                                   uint64_t start_ns, uint64_t duration_ns)
{
    struct trace_place lane = trace_lane(writer->trace, LANE_STATES, thread, thread);
    return (struct trace_slice){{NULL, "state", name, lane, start_ns}, .duration_ns = duration_ns};
}

static void write_plain(struct writer *writer, uint32_t thread, const char *name, uint64_t start_ns,
                        uint64_t end_ns)
{
    if (start_ns >= end_ns)
        return;
    const struct trace_slice slice = slice_of(writer, thread, name, start_ns, end_ns - start_ns);
    trace_open_slice(writer->trace, &slice);
    trace_close_slice(writer->trace, &slice);
}

/* Pauses come part by part, as threads and waits do. */
static void load_pauses(struct writer *writer, const struct profile_part *part)
{
    const struct profile *profile = writer->trace->job->profile;
    CLEANUP(arena_release) struct arena arena = {0};
    size_t count = 0;
    const struct paused_span *spans = paused_spans(profile, &arena, &count);
    writer->part = part;
    writer->pauses.count = 0;
    for (size_t i = 0; i < count; i++) {
        if (spans[i].part == part)
            VEC_PUSH(&writer->pauses, spans[i]);
    }
}

/* A thread ran wherever it did not wait, as far as is known: not in a pause, and not where a filter
 * may have left a wait out. */
static void write_running(struct writer *writer, uint32_t thread, uint64_t end_ns)
{
    const struct profile_part *part =
        profile_part_of(writer->trace->job->profile, TABLE_THREADS, thread);
    if (!writer->lives.are_whole || !store_reader_statistic(part->reader, STATISTIC_THREADING))
        return;
    if (part != writer->part)
        load_pauses(writer, part);
    uint64_t start_ns = writer->lives.by_thread[thread].start_ns;
    size_t next = VEC_COUNT_UP_TO(&writer->pauses, start_ns);
    for (next -= next > 0; next < writer->pauses.count && start_ns < end_ns; next++) {
        const struct paused_span *pause = &writer->pauses.items[next];
        write_plain(writer, thread, "running", start_ns, MIN(pause->start_ns, end_ns));
        start_ns = MAX(start_ns, pause->end_ns);
    }
    write_plain(writer, thread, "running", start_ns, end_ns);
}

static void write_cause(struct writer *writer, const struct wait_row *wait)
{
    const struct export_job *job = writer->trace->job;
    struct json *json = &writer->trace->json;
    const size_t frame_limit = 32;
    CLEANUP(arena_release) struct arena arena = {0};
    json_text(json, "reason", wait_reason_name(wait->reason));
    if (wait->object)
        json_text(json, "object", wait_object_name(job->profile, wait->object, &arena));
    json_text(json, "stack",
              wait_stack_name(job->profile, job->query, wait->stack, frame_limit, ";", &arena));
    if (wait->holder)
        json_count(json, "holder_tid", writer->trace->places[wait->holder].tid);
    if (wait->flags & WAIT_ESTIMATED)
        json_bool(json, "estimated", true);
}

/* Their times are known only as sums, so they lie beside the lane, over its running time. */
static void write_merged(struct writer *writer, const struct wait_row *wait)
{
    struct trace *trace = writer->trace;
    const struct trace_slice slice = {
        {NULL, "state", "short waits", trace_thread(trace, wait->thread), wait->start_ns},
        wait->duration_ns,
        FIRST_MERGED_ID + writer->merged_count++};
    trace_open_slice(trace, &slice);
    json_count(&trace->json, "count", wait->count);
    json_seconds(&trace->json, "wait_s", wait->wait_ns);
    json_seconds(&trace->json, "ready_s", wait->ready_ns);
    if (wait->wait_ns)
        write_cause(writer, wait);
    trace_close_slice(trace, &slice);
}

static void write_wait(struct writer *writer, const struct wait_row *wait)
{
    write_running(writer, wait->thread, wait->start_ns);
    uint64_t woken_ns = wait->start_ns + wait->wait_ns, end_ns = woken_ns + wait->ready_ns;
    if (wait->wait_ns) {
        CLEANUP(text_release) struct text name = {0};
        text_printf(&name, "blocked: %s", wait_reason_name(wait->reason));
        const struct trace_slice slice =
            slice_of(writer, wait->thread, name.data, wait->start_ns, wait->wait_ns);
        trace_open_slice(writer->trace, &slice);
        write_cause(writer, wait);
        trace_close_slice(writer->trace, &slice);
    }
    write_plain(writer, wait->thread, "ready", woken_ns, end_ns);
    struct life *life = &writer->lives.by_thread[wait->thread];
    life->start_ns = MAX(life->start_ns, end_ns);
}

struct error *trace_write_states(struct trace *trace)
{
    const struct export_job *job = trace->job;
    CLEANUP(writer_release) struct writer writer = {.trace = trace};
    TRY(lives_find(job->profile, job->query, job->report, &writer.lives));
    CLEANUP(table_cursor_release)
    struct table_cursor waits = table_cursor_for(&trace->data, &waits_table);
    for (const struct wait_row *wait; (wait = table_cursor_next(&waits));) {
        if (wait->flags & WAIT_MERGED)
            write_merged(&writer, wait);
        else
            write_wait(&writer, wait);
    }
    for (uint32_t id = 1; id <= profile_count(job->profile, TABLE_THREADS); id++)
        write_running(&writer, id, writer.lives.by_thread[id].end_ns);
    return NULL;
}
