#include "record/transcriber.h"

#include <stdlib.h>

#include "base/memory.h"
#include "record/notes.h"

enum {
    FIRST_THREAD_ID = 1,
    MISSED_TICK_LIMIT = 1 << 14
};

struct transcriber *transcriber_create(uint64_t period_ns, bool samples_kernel)
{
    struct transcriber *transcriber = MEMORY_NEW(struct transcriber);
    struct store_batch *batch = store_batch_create();
    *transcriber = (struct transcriber){
        .batch = batch,
        .modules = {.batch = batch},
        .jit = {.modules = &transcriber->modules, .reading.batch = batch},
        .processes = {.batch = batch, .modules = &transcriber->modules, .jit = &transcriber->jit},
        .walker = {.stacks.batch = batch, .walk.modules = &transcriber->modules},
        .ledger = {.period_ns = period_ns, .samples_kernel = samples_kernel},
        .events.batch = batch,
    };
    transcriber->annotations = annotations_create(&transcriber->processes, &transcriber->pauses);
    if (period_ns)
        sampled_events_add_clock(&transcriber->events, period_ns);
    store_batch_set_statistic(batch, STATISTIC_KERNEL_SAMPLED, samples_kernel);
    return transcriber;
}

void transcriber_destroy(struct transcriber *transcriber)
{
    if (!transcriber)
        return;
    bursts_destroy(transcriber->bursts);
    exit_shares_release(&transcriber->exits);
    stack_walker_release(&transcriber->walker);
    processes_release(&transcriber->processes);
    waits_destroy(transcriber->waits);
    annotations_destroy(transcriber->annotations);
    jit_release(&transcriber->jit);
    modules_release(&transcriber->modules);
    store_batch_destroy(transcriber->batch);
    free(transcriber);
}

void transcriber_follow_waits(struct transcriber *transcriber, enum threading threading)
{
    transcriber->waits = waits_create(&transcriber->processes, &transcriber->walker,
                                      transcriber->annotations, &transcriber->pauses, threading);
}

static void add_sample(struct transcriber *transcriber, const struct capture_event *event)
{
    struct thread *thread = processes_thread(&transcriber->processes, event);
    struct walked_stack stack = {0};
    if (!transcriber->pauses.is_paused)
        stack = stack_walker_walk(&transcriber->walker, thread, event);
    if (transcriber->waits && !event->sample->event)
        waits_add_sample(transcriber->waits, thread, event->time_ns, stack.id);
    struct sample_row row = {
        .time_ns = event->time_ns,
        .weight = event->sample->event ? event->sample->period
                                       : cpu_ledger_weigh(&transcriber->ledger, &thread->account,
                                                          event->sample->weight_ns),
        .thread = thread->row.id,
        .cpu = event->sample->cpu,
        .stack = stack.id,
        .flags = stack.sample_flags,
    };
    if (transcriber->pauses.is_paused ||
        !annotations_stamp(transcriber->annotations, thread, &transcriber->walker.walk, stack.end,
                           &row))
        return;
    sampled_events_add_sample(&transcriber->events, event->sample, row);
    transcriber->sample_count++;
    if (event->sample->is_displaced)
        transcriber->displaced_ns += row.weight;
    if (transcriber->bursts && !event->sample->event)
        bursts_see_sample(transcriber->bursts, thread, event, &transcriber->walker.walk);
}

static void add_time(struct transcriber *transcriber, struct sample_row row, enum address_kind kind,
                     uint64_t weight_ns)
{
    if (weight_ns == 0)
        return;
    row.weight = weight_ns;
    row.event = transcriber->events.clock_id;
    row.stack = stack_walker_pseudo_stack(&transcriber->walker, kind);
    row.flags = SAMPLE_TIME_ONLY;
    store_batch_add(transcriber->batch, TABLE_SAMPLES, &row);
}

/* `where` gives the time, thread and CPU. */
static void add_gap(struct transcriber *transcriber, struct sample_row where, struct cpu_gap gap)
{
    add_time(transcriber, where, ADDRESS_KERNEL_TIME, gap.kernel_ns);
    add_time(transcriber, where, ADDRESS_UNSAMPLED, gap.unsampled_ns);
}

static void note_missed_tick(struct transcriber *transcriber, const struct capture_event *event)
{
    struct thread *thread = processes_find_thread(&transcriber->processes, event->tid);
    if (!thread || thread->missed_ticks.count == MISSED_TICK_LIMIT)
        return;
    struct sample_row where = {
        .time_ns = event->time_ns, .thread = thread->row.id, .cpu = event->cpu};
    if (transcriber->pauses.is_paused ||
        !annotations_stamp_span(transcriber->annotations, thread, event->time_ns, &where))
        where.thread = 0; /* Its share is left out. */
    VEC_PUSH(&thread->missed_ticks, where);
}

/* Shares kernel time among the moments that gave no sample, and so among their tasks and frames.
 * Gives what is left over. */
static uint64_t place_kernel_time(struct transcriber *transcriber, struct thread *thread,
                                  uint64_t kernel_ns)
{
    if (kernel_ns == 0 || thread->missed_ticks.count == 0)
        return kernel_ns;
    for (size_t left = thread->missed_ticks.count; left > 0; left--) {
        struct sample_row where = thread->missed_ticks.items[thread->missed_ticks.count - left];
        uint64_t share_ns = kernel_ns / left;
        if (where.thread)
            add_time(transcriber, where, ADDRESS_KERNEL_TIME, share_ns);
        kernel_ns -= share_ns;
    }
    thread->missed_ticks.count = 0;
    return 0;
}

/* Puts what an ending thread has held since earlier at its own time. Gives what is left over. */
static uint64_t place_held_time(struct transcriber *transcriber, struct thread *thread,
                                struct sample_row where, uint64_t unsampled_ns)
{
    uint64_t held_ns = MIN(thread->account.held_ns, unsampled_ns);
    where.time_ns = thread->account.held_at_ns;
    if (!held_ns || pauses_touch(&transcriber->pauses, where.time_ns) ||
        !annotations_stamp_span(transcriber->annotations, thread, where.time_ns, &where))
        return unsampled_ns;
    add_time(transcriber, where, ADDRESS_UNSAMPLED, held_ns);
    return unsampled_ns - held_ns;
}

static void settle_thread(struct transcriber *transcriber, const struct capture_event *event)
{
    struct thread *thread = processes_find_thread(&transcriber->processes, event->tid);
    if (!thread)
        return;
    struct sample_row where = {
        .time_ns = event->time_ns, .thread = thread->row.id, .cpu = event->cpu_time.cpu};
    struct cpu_gap gap =
        cpu_ledger_settle(&transcriber->ledger, &thread->account, &event->cpu_time);
    thread->process->cpu_ns += event->cpu_time.cpu_ns;
    gap.kernel_ns = place_kernel_time(transcriber, thread, gap.kernel_ns);
    if (event->cpu_time.is_final)
        gap.unsampled_ns = place_held_time(transcriber, thread, where, gap.unsampled_ns);
    else
        cpu_account_date_gap(&thread->account, event->time_ns);
    uint64_t since_ns = thread->settled_ns;
    thread->settled_ns = event->time_ns;
    if ((gap.kernel_ns || gap.unsampled_ns) && !pauses_touch(&transcriber->pauses, since_ns) &&
        annotations_stamp_span(transcriber->annotations, thread, since_ns, &where))
        add_gap(transcriber, where, gap);
}

static void note_exit(struct transcriber *transcriber, const struct capture_event *event)
{
    const struct thread *thread = processes_find_thread(&transcriber->processes, event->tid);
    if (thread && thread->process->thread_count == 1)
        exit_shares_add(&transcriber->exits,
                        transcriber->pauses.is_paused ? 0 : thread->process->first_thread,
                        event->time_ns, thread->process->cpu_ns);
}

/* `rest` is what the whole run used beyond all that was recorded. */
static void share_among_exits(struct transcriber *transcriber, uint64_t time_ns,
                              struct cpu_gap rest)
{
    VEC_EACH(share, &transcriber->exits.list) {
        struct cpu_gap gap = exit_shares_take(&transcriber->exits, share, &rest);
        if (share->thread)
            add_gap(transcriber, (struct sample_row){share->time_ns, .thread = share->thread}, gap);
    }
    uint32_t first_thread = transcriber->processes.thread_count ? FIRST_THREAD_ID : 0;
    if (!transcriber->pauses.is_paused)
        add_gap(transcriber, (struct sample_row){time_ns, .thread = first_thread}, rest);
}

static void add_occurrence(struct transcriber *transcriber, const struct capture_event *event)
{
    struct thread *thread = processes_find_thread(&transcriber->processes, event->tid);
    if (!thread || transcriber->pauses.is_paused)
        return;
    struct sample_row row = {
        event->time_ns, 1, thread->row.id, event->occurrence.cpu,
        .stack = stack_walker_pseudo_stack(&transcriber->walker, ADDRESS_KERNEL_TIME)};
    if (annotations_stamp_span(transcriber->annotations, thread, event->time_ns, &row))
        sampled_events_add_count(&transcriber->events, event->occurrence.event, row);
}

static void add_totals(struct transcriber *transcriber, const struct capture_event *event)
{
    sampled_events_add_totals(&transcriber->events, &event->totals);
    /* Counters run on during a pause, and nothing says how much of the rest fell into one. */
    if (!event->totals.unsampled_count || pauses_total_ns(&transcriber->pauses, event->time_ns))
        return;
    struct sample_row rest = {
        event->time_ns, event->totals.unsampled_count,
        .thread = transcriber->processes.thread_count ? FIRST_THREAD_ID : 0,
        .stack = stack_walker_pseudo_stack(&transcriber->walker, ADDRESS_UNSAMPLED),
        .flags = SAMPLE_COUNT_ONLY};
    sampled_events_add_count(&transcriber->events, event->totals.event, rest);
}

static void receive(void *context, const struct capture_event *event)
{
    struct transcriber *transcriber = context;
    if (transcriber->horizon_ns && event->time_ns > transcriber->horizon_ns) {
        if (event->kind == CAPTURE_TOTALS)
            sampled_events_add_totals(&transcriber->events, &event->totals);
        return;
    }
    transcriber->latest_ns = MAX(transcriber->latest_ns, event->time_ns);
    annotations_advance(transcriber->annotations, event->time_ns);
    switch (event->kind) {
    case CAPTURE_SAMPLE:
        add_sample(transcriber, event);
        break;
    case CAPTURE_CPU_TIME:
        settle_thread(transcriber, event);
        break;
    case CAPTURE_THREAD_END:
        note_exit(transcriber, event);
        processes_apply(&transcriber->processes, event);
        break;
    case CAPTURE_MISSED_TICK:
        note_missed_tick(transcriber, event);
        break;
    case CAPTURE_LOST_SAMPLES:
        transcriber->ledger.lost_count += event->lost.count;
        store_batch_add(
            transcriber->batch, TABLE_LOSSES,
            &(struct loss_row){event->lost.since_ns, event->time_ns, event->lost.count});
        break;
    case CAPTURE_DECLARATION:
        sampled_events_declare(&transcriber->events, &event->declaration);
        break;
    case CAPTURE_TOTALS:
        add_totals(transcriber, event);
        break;
    case CAPTURE_KERNEL_OCCURRENCE:
        add_occurrence(transcriber, event);
        break;
    case CAPTURE_NOTE:
        notes_add(transcriber->batch, "%s", event->name);
        break;
    case CAPTURE_THROTTLE:
        transcriber->throttle_count++;
        break;
    case CAPTURE_LOST_RECORDS:
        transcriber->lost_record_count += event->lost.count;
        __attribute__((fallthrough));
    default:
        processes_apply(&transcriber->processes, event);
    }
    if (transcriber->waits)
        waits_apply(transcriber->waits, event);
}

struct capture_sink transcriber_sink(struct transcriber *transcriber)
{
    return (struct capture_sink){receive, transcriber};
}

static void set_unless_zero(struct store_batch *batch, enum statistic statistic, uint64_t value)
{
    if (value)
        store_batch_set_statistic(batch, statistic, value);
}

void transcriber_mark_progress(struct transcriber *transcriber, uint64_t time_ns)
{
    if (transcriber->waits)
        waits_mark_progress(transcriber->waits, time_ns);
    jit_review(&transcriber->jit);
    store_batch_set_statistic(transcriber->batch, STATISTIC_END_NS, time_ns);
    set_unless_zero(transcriber->batch, STATISTIC_LOST_SAMPLES, transcriber->ledger.lost_count);
    set_unless_zero(transcriber->batch, STATISTIC_LOST_RECORDS, transcriber->lost_record_count);
    set_unless_zero(transcriber->batch, STATISTIC_THROTTLES, transcriber->throttle_count);
    set_unless_zero(transcriber->batch, STATISTIC_DISPLACED_NS, transcriber->displaced_ns);
    set_unless_zero(transcriber->batch, STATISTIC_PAUSED_NS,
                    pauses_total_ns(&transcriber->pauses, time_ns));
    annotations_mark_progress(transcriber->annotations);
}

void transcriber_finish(struct transcriber *transcriber, uint64_t time_ns, uint64_t user_ns,
                        uint64_t system_ns)
{
    size_t running_count = processes_end_all(&transcriber->processes, time_ns);
    annotations_finish(transcriber->annotations);
    if (running_count && !transcriber->leaves_processes && !transcriber->lost_record_count)
        notes_add(transcriber->batch,
                  "%zu child process%s still running when the command ended, and the rest of "
                  "that time is not recorded; make the command wait for its children",
                  running_count, running_count == 1 ? " was" : "es were");

    share_among_exits(transcriber, time_ns,
                      cpu_ledger_close(&transcriber->ledger, user_ns, system_ns));
    store_batch_set_statistic(transcriber->batch, STATISTIC_USER_NS, user_ns);
    store_batch_set_statistic(transcriber->batch, STATISTIC_SYSTEM_NS, system_ns);
    transcriber_mark_progress(transcriber, time_ns);
    store_batch_set_statistic(transcriber->batch, STATISTIC_FINISHED, 1);
}
