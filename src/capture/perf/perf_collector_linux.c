#include "capture/perf/perf_collector_linux.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/os_clock.h"
#include "base/units.h"
#include "capture/counters/sampler_linux.h"
#include "capture/perf/perf_fitting_linux.h"
#include "capture/perf/perf_scope_linux.h"
#include "capture/perf/thread_clocks_linux.h"
#include "capture/target_linux.h"
#include "capture/waits/wait_watch_linux.h"

/* The kernel cannot vary the period of a child's timer, and a round one would keep step with
 * programs that work by the clock. Off by this much, samples sweep any round cycle in 60 steps.
 * It errs on the long side: on a shared CPU, switches make each time slice a little shorter than
 * round, and a short period would keep step with that. */
#define PERIOD_DETUNING 1.016180

/* How long after its tick a sample may still be on its way into the ring. */
#define SAMPLE_DELAY_NS (50 * NS_PER_US)
/* A stack that outgrows a fitted copy is noticed only at the next drain. */
#define FITTED_DRAIN_NS (10 * NS_PER_MS)

enum {
    FORMAT_LOST = 1 << 4, /* PERF_FORMAT_LOST, which older headers lack. */
    READY_LIMIT = 16,
};

struct perf_collector {
    struct collector collector; /* First, so that its address is ours. */
    int poller, target_descriptor;
    bool counts_losses, starts_at_exec;
    struct perf_streams streams;
    struct perf_scope scope;
    VEC(struct perf_stream *) due; /* Those with records for this drain, as a heap by time. */
    uint64_t first_tick_ns;        /* No CPU has one due earlier. */
    struct perf_decoder decoder;
    struct thread_clocks clocks;
    struct perf_fitting fitting;
    uint64_t longest_drain_ns;
    struct wait_watch *waits; /* NULL without the threading analysis. */
    struct counter_sampler counters;
    uint32_t counter_copy_bytes;
};

static void perf_destroy(struct collector *collector)
{
    struct perf_collector *perf = (struct perf_collector *)collector;
    perf_streams_release(&perf->streams);
    perf_scope_release(&perf->scope);
    if (perf->poller >= 0)
        close(perf->poller);
    vec_release(&perf->due);
    perf_decoder_release(&perf->decoder);
    thread_clocks_release(&perf->clocks);
    wait_watch_destroy(perf->waits);
    counter_sampler_release(&perf->counters);
    free(perf);
}

static void watch(struct perf_collector *perf, int descriptor)
{
    struct epoll_event interest = {.events = EPOLLIN, .data.fd = descriptor};
    epoll_ctl(perf->poller, EPOLL_CTL_ADD, descriptor, &interest);
}

static bool perf_wait(struct collector *collector, uint64_t timeout_ns)
{
    struct perf_collector *perf = (struct perf_collector *)collector;
    struct epoll_event ready[READY_LIMIT];
    /* epoll_wait() counts in milliseconds, which is too coarse for the pace of looks at waits. */
    bool is_fine = perf->waits && timeout_ns < 2 * NS_PER_MS;
    struct timespec timeout = {.tv_nsec = (long)MAX(timeout_ns, NS_PER_MS / 2)};
    if (is_fine && ppoll(&(struct pollfd){perf->poller, POLLIN, 0}, 1, &timeout, NULL) <= 0)
        return false;
    int count = epoll_wait(perf->poller, ready, READY_LIMIT,
                           is_fine ? 0 : (int)MAX(timeout_ns / NS_PER_MS, 1));
    bool has_news = false;
    for (int i = 0; i < count; i++)
        has_news |= ready[i].data.fd == perf->target_descriptor;
    return has_news;
}

static void deliver(struct perf_collector *perf, const struct capture_event *event,
                    const struct capture_sink *sink)
{
    perf_scope_observe(&perf->scope, event);
    perf_fitting_observe(&perf->fitting, event);
    thread_clocks_observe(&perf->clocks, event, sink);
    capture_emit(sink, event);
}

static void emit_loss(struct perf_collector *perf, struct perf_stream *stream, uint64_t time_ns,
                      uint64_t count, const struct capture_sink *sink)
{
    struct capture_event event = {
        .kind = stream->has_samples ? CAPTURE_LOST_SAMPLES : CAPTURE_LOST_RECORDS,
        .time_ns = time_ns,
        .lost = {stream->previous_ns, count},
    };
    stream->lost_count += count;
    deliver(perf, &event, sink);
}

static void follow_ticks(struct perf_collector *perf, struct perf_stream *stream,
                         enum perf_outcome kind, const struct capture_event *event)
{
    struct missed_ticks *ticks = &stream[!stream->has_samples].ticks;
    if (kind == PERF_DECODED_SWITCH_OUT) {
        *thread_clocks_period_left(&perf->clocks, event) = missed_ticks_stop(ticks, event->time_ns);
    } else if (kind == PERF_DECODED_SWITCH_IN) {
        uint64_t left_ns = *thread_clocks_period_left(&perf->clocks, event);
        missed_ticks_run(ticks, event, left_ns ? left_ns : ticks->period_ns);
    } else if (event->kind == CAPTURE_SAMPLE || (event->kind == CAPTURE_EXEC && !ticks->due_ns)) {
        missed_ticks_run(ticks, event, ticks->period_ns);
    } else if (event->kind == CAPTURE_THREAD_END || event->kind == CAPTURE_LOST_SAMPLES) {
        missed_ticks_stop(ticks, event->time_ns);
    }
    if (ticks->due_ns)
        perf->first_tick_ns = MIN(perf->first_tick_ns, ticks->due_ns);
}

/* Settles the ticks that were due before `time_ns`, in order. */
static void settle_ticks(struct perf_collector *perf, uint64_t time_ns,
                         const struct capture_sink *sink)
{
    while (perf->first_tick_ns < time_ns) {
        struct perf_stream *first = NULL;
        VEC_EACH(stream, &perf->streams.all) {
            if (stream->ticks.due_ns && (!first || stream->ticks.due_ns < first->ticks.due_ns))
                first = stream;
        }
        perf->first_tick_ns = first ? first->ticks.due_ns : UINT64_MAX;
        if (first && first->ticks.due_ns < time_ns)
            missed_ticks_settle(&first->ticks,
                                first->next.size_bytes ? first->next_record.time_ns : UINT64_MAX,
                                sink);
    }
}

static void emit_state(const struct perf_record *record, struct capture_event *event,
                       const struct capture_sink *sink)
{
    event->kind = CAPTURE_STATE;
    event->state = (struct capture_state){.state = THREAD_RUNNING};
    if (record->misc & PERF_MISC_SWITCHES_OUT)
        event->state.state = record->misc & PERF_MISC_IS_PREEMPTED ? THREAD_READY : THREAD_BLOCKED;
    capture_emit(sink, event);
}

static void deliver_next(struct perf_collector *perf, struct perf_stream *stream,
                         const struct capture_sink *sink)
{
    if (stream->has_samples)
        perf_ring_prefetch_after(&stream->ring, stream->next);
    struct capture_event event;
    enum perf_outcome kind =
        stream->has_counters
            ? counter_sampler_decode(&perf->counters, stream, &perf->decoder, &event)
            : perf_decode(&perf->decoder, &stream->layout, &stream->next_record, &event);
    bool is_loss = kind == PERF_DECODED_EVENT && event.kind == CAPTURE_LOST_SAMPLES;
    if (!is_loss && !perf_scope_keeps_next(&perf->scope, stream))
        kind = PERF_DECODED_NOTHING;
    if (kind < PERF_DECODED_NOTHING && !perf->collector.samples_kernel && !stream->has_counters) {
        settle_ticks(perf, event.time_ns, sink);
        follow_ticks(perf, stream, kind, &event);
    }
    if (kind == PERF_DECODED_SWITCH_IN || kind == PERF_DECODED_SWITCH_OUT) {
        perf->fitting.fit.switch_count += kind == PERF_DECODED_SWITCH_IN;
        thread_clocks_switch(&perf->clocks, &event, stream->cpu, kind == PERF_DECODED_SWITCH_IN);
        counter_sampler_switch(&perf->counters, &event, stream->cpu, kind == PERF_DECODED_SWITCH_IN,
                               sink);
        if (perf->waits)
            emit_state(&stream->next_record, &event, sink);
    } else if (is_loss) {
        emit_loss(perf, stream, event.time_ns, event.lost.count, sink);
    } else if (kind == PERF_DECODED_EVENT) {
        perf->decoder.sample.cpu = stream->cpu;
        perf->decoder.sample.weight_ns = perf->collector.period_ns;
        deliver(perf, &event, sink);
    }
    stream->previous_ns = stream->next_record.time_ns;
    perf_ring_consume(&stream->ring, stream->next);
}

static bool is_due(struct perf_stream *stream, uint64_t until_ns)
{
    stream->next = perf_ring_peek(&stream->ring);
    if (!stream->next.size_bytes)
        return false;
    perf_record_open(&stream->layout, stream->next, &stream->next_record);
    return stream->next_record.time_ns <= until_ns;
}

static void sift_down(struct perf_collector *perf, size_t position)
{
    struct perf_stream **heap = perf->due.items;
    for (size_t child = 2 * position + 1; child < perf->due.count; child = 2 * position + 1) {
        child += child + 1 < perf->due.count &&
                 heap[child + 1]->next_record.time_ns < heap[child]->next_record.time_ns;
        if (heap[position]->next_record.time_ns <= heap[child]->next_record.time_ns)
            return;
        struct perf_stream *later = heap[position];
        heap[position] = heap[child];
        heap[child] = later;
        position = child;
    }
}

/* Whatever led to a record before `until_ns`, such as the mapping of a sample's code, was written
 * before then too. So merging the rings up to that time gives causes before their effects. */
static void merge_streams(struct perf_collector *perf, uint64_t until_ns,
                          const struct capture_sink *sink)
{
    counter_sampler_declare(&perf->counters, sink);
    VEC_EACH(event, &perf->scope.found)
        thread_clocks_observe(&perf->clocks, event, sink);
    perf_scope_announce(&perf->scope, sink);
    VEC_EACH(stream, &perf->streams.all) {
        perf_ring_refresh(&stream->ring);
        if (is_due(stream, until_ns))
            VEC_PUSH(&perf->due, stream);
    }
    for (size_t i = perf->due.count / 2; i-- > 0;)
        sift_down(perf, i);
    while (perf->due.count) {
        deliver_next(perf, perf->due.items[0], sink);
        if (!is_due(perf->due.items[0], until_ns))
            perf->due.items[0] = perf->due.items[--perf->due.count];
        sift_down(perf, 0);
    }
}

static void perf_drain(struct collector *collector, uint64_t until_ns,
                       const struct capture_sink *sink)
{
    struct perf_collector *perf = (struct perf_collector *)collector;
    struct capture_sink watched = wait_watch_sink(perf->waits, sink);
    merge_streams(perf, until_ns, &watched);
    settle_ticks(perf, until_ns - SAMPLE_DELAY_NS, &watched);
    thread_clocks_report(&perf->clocks, until_ns, &watched);
    wait_watch_look(perf->waits, until_ns, sink);
    collector->drain_every_ns = wait_watch_pace_ns(perf->waits, perf->longest_drain_ns);
    counter_sampler_report(&perf->counters, until_ns, sink);
}

static void perf_fit_copy(struct collector *collector, struct stack_use use)
{
    struct perf_collector *perf = (struct perf_collector *)collector;
    perf_fitting_apply(&perf->fitting, use);
    if (perf->fitting.copy_bytes)
        collector->drain_every_ns = MIN(collector->drain_every_ns, FITTED_DRAIN_NS);
}

static void perf_finish(struct collector *collector, const struct capture_sink *sink)
{
    struct perf_collector *perf = (struct perf_collector *)collector;
    perf_streams_disable(&perf->streams);
    uint64_t now_ns = os_clock_monotonic_ns();
    struct capture_sink watched = wait_watch_sink(perf->waits, sink);
    merge_streams(perf, now_ns, &watched);

    /* A ring tells of a loss only with its next record, and there may have been none. */
    VEC_EACH(stream, &perf->streams.all) {
        uint64_t lost_count = stream->has_counters
                                  ? counter_sampler_lost_count(&perf->counters, stream->cpu)
                                  : perf_stream_lost_count(stream);
        if (lost_count > stream->lost_count)
            emit_loss(perf, stream, now_ns, lost_count - stream->lost_count, sink);
    }
    counter_sampler_finish(&perf->counters, now_ns, sink);
    thread_clocks_finish(&perf->clocks, now_ns, sink);
}

static struct perf_event_attr own_event(const struct perf_collector *perf, bool has_samples)
{
    struct perf_event_attr event =
        has_samples ? perf_records_sample_event(perf->collector.period_ns,
                                                (uint32_t)perf->collector.stack_copy_bytes,
                                                perf->collector.samples_kernel)
                    : perf_records_tracking_event();
    event.read_format = perf->counts_losses ? FORMAT_LOST : 0;
    return event;
}

static int follow_thread(void *context, uint32_t tid)
{
    struct perf_collector *perf = context;
    VEC_EACH(stream, &perf->streams.all) {
        if (stream->has_counters) {
            int failure = counter_sampler_follow(&perf->counters, stream, tid,
                                                 perf->counter_copy_bytes, perf->starts_at_exec);
            if (failure)
                return failure;
            continue;
        }
        struct perf_event_attr event = own_event(perf, stream->has_samples);
        stream->layout = perf_records_layout(&event);
        event.enable_on_exec = perf->starts_at_exec;
        event.exclude_idle = tid == PERF_EVERY_THREAD;
        if (perf_stream_add(stream, &event, tid) < 0)
            return errno;
    }
    return 0;
}

static void perf_start(struct collector *collector)
{
    struct perf_collector *perf = (struct perf_collector *)collector;
    if (!perf->starts_at_exec)
        perf_streams_enable(&perf->streams);
}

static struct error *prepare(struct perf_collector *perf, const struct target *target,
                             const struct collector_options *options)
{
    if (perf->poller < 0)
        return error_from_errno(errno, "cannot wait for samples");
    struct perf_event_attr probe = perf_records_sample_event(perf->collector.period_ns, 0, true);
    perf->collector.samples_kernel = perf_access_probe(&probe) == 0;
    probe = perf_records_tracking_event();
    probe.read_format = FORMAT_LOST;
    perf->counts_losses = perf_access_probe(&probe) == 0;

    struct collector_options asked = *options;
    asked.frequency_hz = perf->collector.frequency_hz;
    TRY(counter_sampler_plan(&perf->counters, &asked, perf->counts_losses));
    struct perf_plan plan = perf_access_plan(
        asked.frequency_hz, counter_sampler_rate_hz(&perf->counters), options->neighbour_count);
    if (options->analyses & ANALYSIS_THREADING) {
        perf->waits = wait_watch_create();
        perf_access_widen_tracking(&plan);
    }
    TRY(perf_streams_map(&perf->streams, &plan, perf->collector.frequency_hz));
    perf->longest_drain_ns = plan.drain_every_ns;
    perf->collector.drain_every_ns = wait_watch_pace_ns(perf->waits, perf->longest_drain_ns);
    perf->collector.stack_copy_bytes = plan.stack_copy_bytes;
    perf->counter_copy_bytes = plan.counter_copy_bytes;
    perf->fitting =
        (struct perf_fitting){&perf->streams, &perf->clocks, .event = own_event(perf, true)};
    /* Bursts read operands from the copy, waits bring copies of their own, and a whole system is
     * never calm. */
    if (!(options->analyses & ANALYSIS_MEMORY_ACCESS) && !perf->waits && !options->is_system_wide)
        perf->collector.fit_copy = perf_fit_copy;
    perf->starts_at_exec = target_pid(target) && !options->is_system_wide;
    perf->scope =
        (struct perf_scope){.streams = &perf->streams, .follow = follow_thread, .context = perf};
    TRY(perf_scope_open(&perf->scope, target, options->is_system_wide));

    perf->target_descriptor = target_descriptor(target);
    watch(perf, perf->target_descriptor);
    VEC_EACH(stream, &perf->streams.all) {
        stream->ticks =
            (struct missed_ticks){.period_ns = perf->collector.period_ns, .cpu = stream->cpu};
        watch(perf, stream->descriptor);
    }
    return NULL;
}

struct error *perf_collector_open(struct target *target, const struct collector_options *options,
                                  struct collector **out)
{
    uint32_t frequency_hz =
        options->frequency_hz ? options->frequency_hz : COLLECTOR_USUAL_FREQUENCY_HZ;
    struct perf_collector *perf = MEMORY_NEW(struct perf_collector);
    perf->collector = (struct collector){
        .name = "perf",
        .sees_switches = true,
        .frequency_hz = frequency_hz,
        .period_ns = (uint64_t)(PERIOD_DETUNING * (double)NS_PER_S / frequency_hz),
        .start = perf_start,
        .wait = perf_wait,
        .drain = perf_drain,
        .finish = perf_finish,
        .destroy = perf_destroy,
    };
    perf->poller = epoll_create1(EPOLL_CLOEXEC);
    struct error *error = prepare(perf, target, options);
    if (error)
        perf_destroy(&perf->collector);
    else
        *out = &perf->collector;
    return error;
}
