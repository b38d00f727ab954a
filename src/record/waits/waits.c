/* waits.c: follows each thread's state. */
#include <stdlib.h>

#include "base/hash.h"
#include "base/memory.h"
#include "base/os_thread.h"
#include "base/units.h"
#include "record/waits/state.h"

/* A wait that goes on is written with each commit, but first gets this long to be seen. */
#define PATIENCE_NS (3 * NS_PER_S)
#define GUESS_EVERY_NS (500 * NS_PER_US)

enum {
    CLOSED_LIMIT = 1 << 13
};

static struct waiting_thread *waiting(struct thread *thread)
{
    if (!thread->waiting) {
        thread->waiting = MEMORY_NEW(struct waiting_thread);
        thread->waiting->thread = thread;
        thread->waiting->changed_ns = thread->row.start_ns;
    }
    return thread->waiting;
}

static bool is_absent(const struct waiting_thread *thread)
{
    return thread->has_state && thread->state != THREAD_RUNNING;
}

/* The open absence must have no holds. */
static void write_closed(struct waits *waits, struct waiting_thread *thread)
{
    estimates_fill(waits, thread);
    if (!waits->is_paused)
        rows_write(waits, thread);
    thread->closed.count = thread->holds.count = thread->balance.settled_count = 0;
    thread->open.first_hold = 0;
}

/* Ends the open absence, and leaves what would follow on from it. */
static void close_absence(struct waits *waits, struct waiting_thread *thread, uint64_t time_ns)
{
    struct absence *open = &thread->open;
    open->end_ns = MAX(time_ns, open->start_ns);
    if (open->seen_ns && !open->is_continued)
        causes_check_stack(waits, thread, open);
    VEC_PUSH(&thread->closed, *open);
    open->start_ns = open->end_ns;
    open->is_continued = true;
    open->hold_count = 0;
}

static void open_absence(struct waits *waits, struct waiting_thread *thread, uint64_t time_ns)
{
    bool is_blocked = thread->state == THREAD_BLOCKED;
    struct sample_row stamp = {0};
    bool is_kept = annotations_stamp_span(waits->annotations, thread->thread, UINT64_MAX, &stamp);
    thread->open = (struct absence){
        .start_ns = time_ns,
        .cause.stack = is_blocked ? 0 : thread->sample_stack,
        .task_stack = stamp.task_stack,
        .first_hold = (uint32_t)thread->holds.count,
        .is_blocked = is_blocked,
        .is_left_out = !is_kept,
    };
}

static void change_state(struct waits *waits, struct waiting_thread *thread,
                         enum thread_state state, uint64_t time_ns)
{
    time_ns = MAX(time_ns, thread->changed_ns);
    if (thread->has_state && thread->state == state && state != THREAD_BLOCKED)
        return;
    if (waits_is_blocked(thread)) {
        holders_leave(waits, thread, time_ns);
        thread->woken_ns = time_ns;
    }
    if (waits_is_blocked(thread) || state == THREAD_BLOCKED)
        holders_note_switch(thread, time_ns);
    if (is_absent(thread))
        close_absence(waits, thread, time_ns);
    uint64_t length_ns = time_ns - thread->changed_ns;
    if (!is_absent(thread)) {
        thread->balance.cpu_ns -= (int64_t)length_ns;
    } else if (thread->state == THREAD_READY) {
        thread->balance.ready_ns -= (int64_t)length_ns;
        thread->preempted_ns += length_ns;
    }
    if (thread->closed.count >= CLOSED_LIMIT)
        write_closed(waits, thread);

    thread->has_state = true;
    thread->state = state;
    thread->changed_ns = time_ns;
    if (state != THREAD_RUNNING)
        open_absence(waits, thread, time_ns);
}

/* A thread's first state tells what it has been doing since it was born or found. */
static void apply_state(struct waits *waits, struct waiting_thread *thread,
                        const struct capture_event *event)
{
    struct capture_state next = event->state;
    if (!thread->has_state && next.is_sampled && !thread->is_newborn) {
        change_state(waits, thread, next.state, thread->changed_ns);
        return;
    }
    if (!thread->has_state && !next.is_sampled && next.state == THREAD_RUNNING)
        change_state(waits, thread, thread->is_newborn ? THREAD_READY : THREAD_BLOCKED,
                     thread->changed_ns);
    if (next.earlier_ns && waits_is_blocked(thread))
        change_state(waits, thread, THREAD_RUNNING,
                     event->time_ns - MIN(next.earlier_ns, event->time_ns));
    change_state(waits, thread, next.state, event->time_ns);
}

static void apply_wait(struct waits *waits, struct waiting_thread *thread,
                       const struct capture_event *event)
{
    /* A look takes a moment, in which the wait may have ended. */
    struct absence *wait = &thread->open;
    bool is_open = waits_is_blocked(thread);
    if (!is_open)
        wait = thread->closed.count ? &thread->closed.items[thread->closed.count - 1] : NULL;
    if (!wait || !wait->is_blocked || wait->seen_ns)
        return;

    const struct capture_wait *seen = event->wait;
    causes_find(waits, thread->thread, event, wait);
    thread->copied_ns = seen->copied_ns;
    thread->place =
        hash_u64(seen->sample->registers[REGISTER_RSP]) + seen->sample->registers[REGISTER_RIP];
    const struct thread *joined = processes_find_thread(waits->processes, seen->joined_tid);
    if (!is_open) {
        causes_check_stack(waits, thread, wait);
    } else if (wait->cause.reason == REASON_MUTEX && seen->object_vaddr) {
        holders_join(waits, thread, seen->object_vaddr);
    } else if (joined) {
        VEC_PUSH(&thread->holds, (struct hold){.thread = joined->row.id});
        wait->hold_count = 1;
    }
    waits->guessed_ns = 0;
}

static void write_thread(struct waits *waits, struct waiting_thread *thread, uint64_t time_ns,
                         bool is_forced)
{
    const struct absence *open = &thread->open;
    bool may_be_seen = open->is_blocked && !open->seen_ns && open->start_ns + PATIENCE_NS > time_ns;
    bool goes_on = is_absent(thread) && (is_forced || !may_be_seen);
    bool has_hold = goes_on && open->hold_count;
    struct hold hold = has_hold ? thread->holds.items[thread->holds.count - 1] : (struct hold){0};
    if (goes_on)
        close_absence(waits, thread, time_ns);
    write_closed(waits, thread);
    if (has_hold) {
        VEC_PUSH(&thread->holds, hold);
        thread->open.hold_count = 1;
    }
}

static void write_all(struct waits *waits, uint64_t time_ns, bool is_forced)
{
    VEC_EACH(entry, &waits->processes->by_tid.entries) {
        const struct thread *thread = entry->object;
        if (thread->waiting)
            write_thread(waits, thread->waiting, time_ns, is_forced);
    }
}

static void follow_pauses(struct waits *waits)
{
    if (waits->is_paused == waits->pauses->is_paused)
        return;
    write_all(waits, waits->pauses->changed_ns, true);
    waits->is_paused = waits->pauses->is_paused;
}

static void end_thread(void *context, struct thread *ended, uint64_t time_ns)
{
    struct waits *waits = context;
    struct waiting_thread *thread = ended->waiting;
    if (!thread)
        return;
    follow_pauses(waits);
    change_state(waits, thread, THREAD_RUNNING, time_ns);
    schedule_finish(thread);
    write_closed(waits, thread);
    vec_release(&thread->closed);
    vec_release(&thread->holds);
    vec_release(&thread->examples);
    vec_release(&thread->hold_examples);
    id_map_release(&thread->proven);
    free(TAKE(ended->waiting));
}

static void apply_to_thread(struct waits *waits, struct thread *thread,
                            const struct capture_event *event)
{
    switch (event->kind) {
    case CAPTURE_THREAD_START:
        waiting(thread)->is_newborn = true;
        break;
    case CAPTURE_EXEC:
        change_state(waits, waiting(thread), THREAD_RUNNING, event->time_ns);
        break;
    case CAPTURE_STATE:
        apply_state(waits, waiting(thread), event);
        break;
    case CAPTURE_WAIT:
        apply_wait(waits, waiting(thread), event);
        break;
    case CAPTURE_SCHEDULE:
        schedule_apply(waits, waiting(thread), event);
        break;
    default:
        break;
    }
}

void waits_apply(struct waits *waits, const struct capture_event *event)
{
    follow_pauses(waits);
    struct thread *thread = processes_find_thread(waits->processes, event->tid);
    if (event->kind == CAPTURE_HOLDER)
        holders_apply(waits, event);
    else if (thread)
        apply_to_thread(waits, thread, event);
    if (waits->anonymous_locks.count && event->time_ns >= waits->guessed_ns + GUESS_EVERY_NS) {
        waits->guessed_ns = event->time_ns;
        holders_guess(waits, event->time_ns);
    }
}

void waits_add_sample(struct waits *waits, struct thread *sampled, uint64_t time_ns, uint32_t stack)
{
    struct waiting_thread *thread = waiting(sampled);
    thread->sample_ns = time_ns;
    thread->sample_stack = stack;
    /* With switches, it is running already, unless the record of that was lost. */
    if (waits->has_switches || !thread->has_state)
        change_state(waits, thread, THREAD_RUNNING, time_ns);
}

void waits_mark_progress(struct waits *waits, uint64_t time_ns)
{
    follow_pauses(waits);
    write_all(waits, time_ns, false);
    store_batch_set_statistic(waits->batch, STATISTIC_USABLE_CPU_COUNT, waits->cpu_count);
}

struct waits *waits_create(struct processes *processes, struct stack_walker *walker,
                           struct annotations *annotations, const struct pauses *pauses,
                           enum threading threading)
{
    struct waits *waits = MEMORY_NEW(struct waits);
    *waits = (struct waits){processes->batch,
                            processes,
                            walker,
                            annotations,
                            pauses,
                            .has_switches = threading == THREADING_EXACT,
                            .cpu_count = os_thread_cpu_count()};
    processes->wait_watcher = (struct process_watcher){.end_thread = end_thread, .context = waits};
    store_batch_set_statistic(waits->batch, STATISTIC_THREADING, threading);
    return waits;
}

void waits_destroy(struct waits *waits)
{
    if (!waits)
        return;
    holders_release(waits);
    id_map_release(&waits->holder_stacks);
    primitives_release(&waits->primitives);
    interner_release(&waits->objects);
    text_release(&waits->key);
    free(waits);
}
