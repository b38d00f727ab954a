#include "capture/waits/wait_watch_linux.h"

#include <stdlib.h>

#include "base/hash.h"
#include "base/memory.h"
#include "base/os_clock.h"
#include "base/units.h"
#include "capture/proc_linux.h"
#include "capture/time_budget.h"
#include "capture/waits/watched_threads_linux.h"

/* Longer waits are all seen, and shorter ones by chance. */
#define USUAL_PACE_NS NS_PER_MS
/* A steady pace would fall into step with a program's own, and always miss the same of its waits.
 */
#define PACE_SPREAD_NS (400 * NS_PER_US)
/* Waking costs more than a look. So looks come in fewer rounds where they cannot keep up anyway. */
#define SLOW_PACE_NS (4 * NS_PER_MS)
#define FLOOD_CHANGE_EVERY_NS (25 * NS_PER_US)
/* A thread that changed state this lately may be blocked again by the time it is looked at. */
#define RESTLESS_NS (200 * NS_PER_US)
/* An answer that took longer may be about any of several waits. */
#define PROMPT_NS (50 * NS_PER_US)
#define ACCOUNT_EVERY_NS (10 * NS_PER_MS)
#define COUNT_CPUS_EVERY_NS (100 * NS_PER_MS)

enum {
    CROWD_COUNT = 500,
    /* Thousandths of a CPU. A busy target has more to see, and minds the cost less. */
    LOOK_SHARE = 25,
    LOOK_SHARE_PER_RUNNING_THREAD = 20,
    ROUTINE_LOOK_SHARE = 10, /* In a crowd or a flood of waits that all repeat themselves. */
    LARGEST_LOOK_SHARE = 250,
    HOLDER_SHARE = 15,
    ACCOUNT_SHARE = 8,
};

/* An event that waits for its turn in the stream. */
struct finding {
    struct capture_event event;
    struct blocked_thread look; /* For CAPTURE_WAIT. */
};

struct wait_watch {
    const struct capture_sink *next;
    struct watched_threads threads;
    size_t next_mutex;
    uint64_t cpus_due_ns;
    uint64_t looked_ns, done_ns; /* Of the last round. */
    bool is_flooded, has_switches;
    struct time_budget look_budget, holder_budget, account_budget;
    VEC(struct finding) findings; /* Those past `finding_count` only keep their memory. */
    size_t finding_count, emitted_count;
};

static void recognize_join(struct wait_watch *watch, const struct watched *thread,
                           struct blocked_thread *look)
{
    look->wait.joined_tid = watched_outer_tid(&watch->threads, thread->tid, look->joined_id);
    if (look->wait.joined_tid) {
        look->wait.kind = CAPTURE_WAIT_JOIN;
        look->wait.object_vaddr = 0;
        look->may_be_mutex = false;
    }
}

static void emit_wait(struct wait_watch *watch, struct watched *thread, struct finding *finding)
{
    struct blocked_thread *look = &finding->look;
    struct capture_event *event = &finding->event;
    if (thread->changed_ns > look->asked_ns && look->answered_ns - look->asked_ns > PROMPT_NS)
        return;
    if (!look->wait.joined_tid) /* A look is ahead of the stream, and so of a new thread's start. */
        recognize_join(watch, thread, look);
    if (!thread->has_state) { /* It has been blocked since before we came. */
        watched_change_state(&watch->threads, thread, THREAD_BLOCKED, event->time_ns);
        event->kind = CAPTURE_STATE;
        event->state = (struct capture_state){THREAD_BLOCKED, .is_sampled = true};
        capture_emit(watch->next, event);
    }
    if (thread->state == THREAD_BLOCKED && !thread->is_seen) {
        thread->is_seen = true;
        if (look->may_be_mutex)
            watched_join_mutex(&watch->threads, thread, look);
    }
    look->sample.stack = (struct bytes){(const uint8_t *)look->stack.data, look->stack.length};
    look->wait.sample = &look->sample;
    look->wait.file = look->file.length ? look->file.data : NULL;
    look->wait.busy_until_ns = watch->done_ns;
    event->kind = CAPTURE_WAIT;
    event->wait = &look->wait;
    capture_emit(watch->next, event);
}

static void emit_findings(struct wait_watch *watch, uint64_t until_ns)
{
    for (; watch->emitted_count < watch->finding_count; watch->emitted_count++) {
        struct finding *finding = &watch->findings.items[watch->emitted_count];
        if (finding->event.time_ns > until_ns)
            return;
        struct watched *thread = roster_find(&watch->threads.by_tid, finding->event.tid);
        if (finding->event.kind != CAPTURE_WAIT)
            capture_emit(watch->next, &finding->event);
        else if (thread)
            emit_wait(watch, thread, finding);
    }
    watch->finding_count = watch->emitted_count = 0;
}

static void receive(void *context, const struct capture_event *event)
{
    struct wait_watch *watch = context;
    if (watch->finding_count)
        emit_findings(watch, event->time_ns);
    struct watched *thread = roster_find(&watch->threads.by_tid, event->tid);
    if (event->kind == CAPTURE_STATE && thread)
        watched_change_state(&watch->threads, thread, event->state.state, event->time_ns);
    else if (event->kind == CAPTURE_THREAD_START || event->kind == CAPTURE_EXEC ||
             (!thread && (event->kind == CAPTURE_THREAD_FOUND || event->kind == CAPTURE_SAMPLE)))
        watched_meet(&watch->threads, event);
    else if (event->kind == CAPTURE_THREAD_END)
        watched_forget(&watch->threads, event->tid);
    else if (event->kind == CAPTURE_SAMPLE && !watch->has_switches) /* It may have been ready. */
        watched_want_account(&watch->threads, thread);
    watch->has_switches |= event->kind == CAPTURE_STATE && !event->state.is_sampled;
    capture_emit(watch->next, event);
}

/* Valid until the next. */
static struct finding *add_finding(struct wait_watch *watch, enum capture_kind kind, uint32_t pid,
                                   uint32_t tid)
{
    VEC_EXTEND(&watch->findings, watch->finding_count + 1);
    struct finding *finding = &watch->findings.items[watch->finding_count++];
    finding->event = (struct capture_event){kind, pid, tid, .time_ns = os_clock_monotonic_ns()};
    return finding;
}

static struct capture_holder find_holder(struct wait_watch *watch, const struct contended *mutex)
{
    uint32_t tid =
        roster_find(&watch->threads.by_tid, mutex->reader_tid) ? mutex->reader_tid : mutex->pid;
    struct capture_holder holder =
        blocked_thread_read_mutex(tid, mutex->vaddr, mutex->names_owner_in_word);
    struct finding *finding = add_finding(watch, CAPTURE_HOLDER, mutex->pid, tid);
    holder.tid = watched_outer_tid(&watch->threads, tid, holder.tid);
    return finding->event.holder = holder;
}

static void look_at(struct wait_watch *watch, struct watched *thread)
{
    size_t position = watch->finding_count;
    struct finding *finding = add_finding(watch, CAPTURE_WAIT, thread->pid, thread->tid);
    struct blocked_thread *look = &finding->look;
    if (!blocked_thread_look(thread->pid, thread->tid, look)) {
        watch->finding_count--;
        return;
    }
    finding->event.time_ns = look->answered_ns;
    bool repeats = look->signature == thread->signature && !look->may_be_mutex;
    thread->repeat_count = repeats ? thread->repeat_count + 1 : 0;
    thread->signature = look->signature;
    recognize_join(watch, thread, look);
    struct contended mutex = {thread->pid, thread->tid, 0, look->wait.object_vaddr,
                              look->names_owner_in_word};
    if (look->may_be_mutex && find_holder(watch, &mutex).tid)
        watch->findings.items[position].look.wait.kind = CAPTURE_WAIT_MUTEX;
}

static void look_at_next(struct wait_watch *watch, struct tid_queue *queue, uint64_t now_ns)
{
    struct watched *thread =
        tid_queue_count(queue) ? roster_find(&watch->threads.by_tid, tid_queue_pop(queue)) : NULL;
    if (!thread)
        return;
    thread->awaits_look = false;
    bool is_restless = thread->changed_ns + RESTLESS_NS > now_ns;
    if (!thread->has_state || (thread->state == THREAD_BLOCKED ? !thread->is_seen : is_restless))
        look_at(watch, thread);
}

static void look_at_threads(struct wait_watch *watch, uint64_t now_ns)
{
    uint64_t share = LOOK_SHARE + LOOK_SHARE_PER_RUNNING_THREAD * watch->threads.running_count;
    bool is_busy = watch->is_flooded || watch->threads.by_tid.entries.count >= CROWD_COUNT;
    if (is_busy && !tid_queue_count(&watch->threads.surprising))
        share = ROUTINE_LOOK_SHARE;
    time_budget_open(&watch->look_budget, MIN(share, (uint64_t)LARGEST_LOOK_SHARE));
    while (tid_queue_count(&watch->threads.surprising) +
               tid_queue_count(&watch->threads.predictable) &&
           time_budget_allows(&watch->look_budget)) {
        look_at_next(watch, &watch->threads.surprising, now_ns);
        look_at_next(watch, &watch->threads.predictable, now_ns);
    }
    time_budget_close(&watch->look_budget);
}

static void look_at_mutexes(struct wait_watch *watch)
{
    size_t count = watch->threads.mutexes.entries.count;
    time_budget_open(&watch->holder_budget, HOLDER_SHARE);
    for (size_t i = 0; i < count && time_budget_allows(&watch->holder_budget); i++)
        find_holder(watch,
                    watch->threads.mutexes.entries.items[watch->next_mutex++ % count].object);
    time_budget_close(&watch->holder_budget);
}

/* An account vanishes with its thread, so each is read soon after it has changed. */
static void read_accounts(struct wait_watch *watch, uint64_t now_ns)
{
    time_budget_open(&watch->account_budget, ACCOUNT_SHARE);
    for (size_t left = tid_queue_count(&watch->threads.accounts);
         left > 0 && time_budget_allows(&watch->account_budget); left--) {
        struct watched *thread =
            roster_find(&watch->threads.by_tid, tid_queue_pop(&watch->threads.accounts));
        struct capture_schedule totals = {0};
        if (!thread)
            continue;
        thread->awaits_account = false;
        if (now_ns < thread->account_due_ns) {
            watched_want_account(&watch->threads, thread);
        } else if (proc_thread_schedule(thread->pid, thread->tid, &totals.cpu_ns,
                                        &totals.ready_ns)) {
            thread->account_due_ns = now_ns + ACCOUNT_EVERY_NS;
            if (now_ns >= watch->cpus_due_ns) {
                watch->cpus_due_ns = now_ns + COUNT_CPUS_EVERY_NS;
                totals.cpu_count = watched_cpu_count(&watch->threads);
            }
            add_finding(watch, CAPTURE_SCHEDULE, thread->pid, thread->tid)->event.schedule = totals;
        }
    }
    time_budget_close(&watch->account_budget);
}

void wait_watch_look(struct wait_watch *watch, uint64_t now_ns, const struct capture_sink *next)
{
    if (!watch)
        return;
    watch->next = next;
    emit_findings(watch, now_ns);
    if (watch->finding_count) /* The stream is behind, so the states are not those of now. */
        return;
    watch->is_flooded =
        watch->threads.change_count * FLOOD_CHANGE_EVERY_NS > now_ns - watch->looked_ns;
    watch->looked_ns = now_ns;
    watch->threads.change_count = 0;
    look_at_threads(watch, now_ns);
    look_at_mutexes(watch);
    read_accounts(watch, now_ns);
    watch->done_ns = os_clock_monotonic_ns();
}

uint64_t wait_watch_pace_ns(const struct wait_watch *watch, uint64_t longest_ns)
{
    if (!watch)
        return longest_ns;
    bool is_slow = watch->is_flooded || watch->look_budget.left_ns < 0;
    uint64_t usual_ns =
        USUAL_PACE_NS - PACE_SPREAD_NS / 2 + hash_u64(watch->looked_ns) % PACE_SPREAD_NS;
    return MIN(longest_ns, is_slow ? SLOW_PACE_NS : usual_ns);
}

struct capture_sink wait_watch_sink(struct wait_watch *watch, const struct capture_sink *next)
{
    if (!watch)
        return *next;
    watch->next = next;
    return (struct capture_sink){receive, watch};
}

struct wait_watch *wait_watch_create(void)
{
    return MEMORY_NEW(struct wait_watch);
}

void wait_watch_destroy(struct wait_watch *watch)
{
    if (!watch)
        return;
    watched_release(&watch->threads);
    VEC_EACH(finding, &watch->findings)
        blocked_thread_release(&finding->look);
    vec_release(&watch->findings);
    free(watch);
}
