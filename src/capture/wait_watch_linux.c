#include "capture/wait_watch_linux.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/memory.h"
#include "base/os_clock.h"
#include "base/roster.h"
#include "base/units.h"
#include "capture/blocked_thread_linux.h"
#include "capture/proc_linux.h"

/* Longer waits are all seen, and shorter ones by chance. */
#define USUAL_PACE_NS NS_PER_MS
/* Waking costs more than a look. So looks come in fewer rounds where they cannot keep up anyway. */
#define SLOW_PACE_NS (4 * NS_PER_MS)
#define FLOOD_CHANGE_EVERY_NS (25 * NS_PER_US)
/* A thread that changed state this lately may be blocked again by the time it is looked at. */
#define RESTLESS_NS (200 * NS_PER_US)
/* An answer that took longer may be about any of several waits. */
#define PROMPT_NS (50 * NS_PER_US)
#define ACCOUNT_EVERY_NS (10 * NS_PER_MS)
#define COUNT_CPUS_EVERY_NS (100 * NS_PER_MS)
/* The rings are not drained meanwhile. */
#define LONGEST_JOB_NS (500 * NS_PER_US)
/* A job can save up its share of this much time, for when many threads start at once. */
#define SAVINGS_NS (2 * NS_PER_S)

enum {
    PREDICTABLE_REPEAT_COUNT = 2,
    CPU_SET_COUNT = 8, /* Room for 8,192 CPUs. */
    AFFINITY_LIMIT = 256,
    /* Thousandths of a CPU. A busy target has more to see, and minds the cost less. */
    LOOK_SHARE = 25,
    LOOK_SHARE_PER_RUNNING_THREAD = 20,
    LARGEST_LOOK_SHARE = 250,
    HOLDER_SHARE = 15,
    ACCOUNT_SHARE = 8,
};

struct watched {
    uint32_t pid, tid;
    uint32_t inner_tid; /* In its own PID namespace; 0 until it is needed. */
    enum thread_state state;
    bool has_state, is_seen, awaits_look, awaits_account;
    uint64_t changed_ns, account_due_ns;
    uint64_t signature;
    uint32_t repeat_count; /* Of looks in a row that found the same. */
    struct contended *mutex;
};

struct contended {
    uint32_t pid, reader_tid, waiter_count;
    uint64_t vaddr;
    bool names_owner_in_word;
};

/* An event that waits for its turn in the stream. */
struct finding {
    struct capture_event event;
    struct blocked_thread look; /* For CAPTURE_WAIT. */
};

struct tid_queue {
    VEC(uint32_t) tids;
    size_t head;
};

struct budget {
    int64_t left_ns;
    uint64_t updated_ns, deadline_ns;
};

struct wait_watch {
    const struct capture_sink *next;
    struct roster by_tid, mutexes;
    size_t running_count, next_mutex;
    uint64_t cpus_due_ns;
    uint64_t looked_ns, change_count; /* Of states, since that look. */
    bool is_flooded;
    /* When the budget is short, threads that always wait in one place must not starve the rest. */
    struct tid_queue surprising, predictable, accounts;
    struct budget look_budget, holder_budget, account_budget;
    VEC(struct finding) findings; /* Those past `finding_count` only keep their memory. */
    size_t finding_count, emitted_count;
};

static size_t queue_count(const struct tid_queue *queue)
{
    return queue->tids.count - queue->head;
}

static uint32_t queue_pop(struct tid_queue *queue)
{
    uint32_t tid = queue->tids.items[queue->head++];
    if (queue->head > queue->tids.count / 2) {
        queue->tids.count -= queue->head;
        memmove(queue->tids.items, queue->tids.items + queue->head, queue->tids.count * sizeof tid);
        queue->head = 0;
    }
    return tid;
}

static void budget_open(struct budget *budget, uint64_t share)
{
    uint64_t now_ns = os_clock_monotonic_ns();
    int64_t earned_ns = (int64_t)(MIN(now_ns - budget->updated_ns, SAVINGS_NS) * share / 1000);
    budget->left_ns = MIN(budget->left_ns + earned_ns, (int64_t)(SAVINGS_NS * share / 1000));
    budget->updated_ns = now_ns;
    budget->deadline_ns = now_ns + MIN((uint64_t)MAX(budget->left_ns, 0), LONGEST_JOB_NS);
}

static bool budget_allows(const struct budget *budget)
{
    return os_clock_monotonic_ns() < budget->deadline_ns;
}

/* Far more than was allowed means that we lost the CPU, which is no cost. */
static void budget_close(struct budget *budget)
{
    uint64_t end_ns = MIN(os_clock_monotonic_ns(), budget->deadline_ns + PROMPT_NS);
    budget->left_ns -= (int64_t)(end_ns - budget->updated_ns);
}

static void want_look(struct wait_watch *watch, struct watched *thread)
{
    bool is_predictable = thread->repeat_count >= PREDICTABLE_REPEAT_COUNT;
    struct tid_queue *queue = is_predictable ? &watch->predictable : &watch->surprising;
    if (!thread->awaits_look)
        VEC_PUSH(&queue->tids, thread->tid);
    thread->awaits_look = true;
}

static void want_account(struct wait_watch *watch, struct watched *thread)
{
    if (!thread->awaits_account)
        VEC_PUSH(&watch->accounts.tids, thread->tid);
    thread->awaits_account = true;
}

static uint64_t mutex_key(uint32_t pid, uint64_t vaddr)
{
    return hash_u64(vaddr) + pid;
}

static void join_mutex(struct wait_watch *watch, struct watched *thread,
                       const struct blocked_thread *look)
{
    uint64_t vaddr = look->wait.object_vaddr, key = mutex_key(thread->pid, vaddr);
    thread->mutex = roster_find(&watch->mutexes, key);
    if (!thread->mutex) {
        thread->mutex = MEMORY_NEW(struct contended);
        roster_add(&watch->mutexes, key, thread->mutex);
    }
    *thread->mutex = (struct contended){thread->pid, thread->tid, thread->mutex->waiter_count + 1,
                                        vaddr, look->names_owner_in_word};
}

static void leave_state(struct wait_watch *watch, struct watched *thread)
{
    struct contended *mutex = TAKE(thread->mutex);
    if (mutex && --mutex->waiter_count == 0) {
        roster_remove(&watch->mutexes, mutex_key(mutex->pid, mutex->vaddr));
        free(mutex);
    }
    watch->running_count -= thread->has_state && thread->state == THREAD_RUNNING;
    thread->has_state = thread->is_seen = false;
}

static void change_state(struct wait_watch *watch, struct watched *thread, enum thread_state state,
                         uint64_t time_ns)
{
    leave_state(watch, thread);
    watch->change_count++;
    thread->has_state = true;
    thread->state = state;
    thread->changed_ns = time_ns;
    watch->running_count += state == THREAD_RUNNING;
    if (state != THREAD_READY)
        want_look(watch, thread);
    want_account(watch, thread);
}

static void forget(struct wait_watch *watch, uint32_t tid)
{
    struct watched *thread = roster_find(&watch->by_tid, tid);
    if (!thread)
        return;
    leave_state(watch, thread);
    roster_remove(&watch->by_tid, tid);
    free(thread);
}

static void meet(struct wait_watch *watch, const struct capture_event *event)
{
    forget(watch, event->tid);
    struct watched *thread = MEMORY_NEW(struct watched);
    *thread = (struct watched){.pid = event->pid, .tid = event->tid};
    roster_add(&watch->by_tid, event->tid, thread);
    if (event->kind == CAPTURE_THREAD_FOUND)
        want_look(watch, thread);
    if (event->kind != CAPTURE_THREAD_START)
        want_account(watch, thread);
}

static void emit_wait(struct wait_watch *watch, struct watched *thread, struct finding *finding)
{
    struct blocked_thread *look = &finding->look;
    struct capture_event *event = &finding->event;
    if (thread->changed_ns > look->asked_ns && look->answered_ns - look->asked_ns > PROMPT_NS)
        return;
    if (!thread->has_state) { /* It has been blocked since before we came. */
        change_state(watch, thread, THREAD_BLOCKED, event->time_ns);
        event->kind = CAPTURE_STATE;
        event->state = (struct capture_state){THREAD_BLOCKED, .is_sampled = true};
        capture_emit(watch->next, event);
    }
    if (thread->state == THREAD_BLOCKED && !thread->is_seen) {
        thread->is_seen = true;
        if (look->may_be_mutex)
            join_mutex(watch, thread, look);
    }
    look->sample.stack = (struct bytes){(const uint8_t *)look->stack.data, look->stack.length};
    look->wait.sample = &look->sample;
    look->wait.file = look->file.length ? look->file.data : NULL;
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
        struct watched *thread = roster_find(&watch->by_tid, finding->event.tid);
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
    struct watched *thread = roster_find(&watch->by_tid, event->tid);
    if (event->kind == CAPTURE_STATE && thread)
        change_state(watch, thread, event->state.state, event->time_ns);
    else if (event->kind == CAPTURE_THREAD_START || event->kind == CAPTURE_EXEC ||
             (!thread && (event->kind == CAPTURE_THREAD_FOUND || event->kind == CAPTURE_SAMPLE)))
        meet(watch, event);
    else if (event->kind == CAPTURE_THREAD_END)
        forget(watch, event->tid);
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

static uint32_t inner_tid(struct watched *thread)
{
    if (!thread->inner_tid)
        thread->inner_tid = proc_innermost_tid(thread->pid, thread->tid);
    return thread->inner_tid;
}

/* The thread that a process knows by that id, or 0. */
static uint32_t find_outer_tid(struct wait_watch *watch, uint32_t asker_tid, uint32_t id)
{
    struct watched *asker = roster_find(&watch->by_tid, asker_tid);
    const struct watched *namesake = roster_find(&watch->by_tid, id);
    if (!id || !asker)
        return 0;
    if ((namesake && namesake->pid == asker->pid) || inner_tid(asker) == asker->tid)
        return namesake ? id : 0;
    VEC_EACH(entry, &watch->by_tid.entries) {
        struct watched *thread = entry->object;
        if (thread->pid == asker->pid && inner_tid(thread) == id)
            return thread->tid;
    }
    return 0;
}

static struct capture_holder find_holder(struct wait_watch *watch, const struct contended *mutex)
{
    uint32_t tid = roster_find(&watch->by_tid, mutex->reader_tid) ? mutex->reader_tid : mutex->pid;
    struct capture_holder holder =
        blocked_thread_read_mutex(tid, mutex->vaddr, mutex->names_owner_in_word);
    struct finding *finding = add_finding(watch, CAPTURE_HOLDER, mutex->pid, tid);
    holder.tid = find_outer_tid(watch, tid, holder.tid);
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
    look->wait.joined_tid = find_outer_tid(watch, thread->tid, look->joined_id);
    if (look->wait.joined_tid) {
        look->wait.kind = CAPTURE_WAIT_JOIN;
        look->wait.object_vaddr = 0;
        look->may_be_mutex = false;
    }
    struct contended mutex = {thread->pid, thread->tid, 0, look->wait.object_vaddr,
                              look->names_owner_in_word};
    if (look->may_be_mutex && find_holder(watch, &mutex).tid)
        watch->findings.items[position].look.wait.kind = CAPTURE_WAIT_MUTEX;
}

static void look_at_next(struct wait_watch *watch, struct tid_queue *queue, uint64_t now_ns)
{
    struct watched *thread =
        queue_count(queue) ? roster_find(&watch->by_tid, queue_pop(queue)) : NULL;
    if (!thread)
        return;
    thread->awaits_look = false;
    bool is_restless = thread->changed_ns + RESTLESS_NS > now_ns;
    if (!thread->has_state || (thread->state == THREAD_BLOCKED ? !thread->is_seen : is_restless))
        look_at(watch, thread);
}

static void look_at_threads(struct wait_watch *watch, uint64_t now_ns)
{
    uint64_t share = LOOK_SHARE + LOOK_SHARE_PER_RUNNING_THREAD * watch->running_count;
    budget_open(&watch->look_budget, MIN(share, (uint64_t)LARGEST_LOOK_SHARE));
    while (queue_count(&watch->surprising) + queue_count(&watch->predictable) &&
           budget_allows(&watch->look_budget)) {
        look_at_next(watch, &watch->surprising, now_ns);
        look_at_next(watch, &watch->predictable, now_ns);
    }
    budget_close(&watch->look_budget);
}

static void look_at_mutexes(struct wait_watch *watch)
{
    size_t count = watch->mutexes.entries.count;
    budget_open(&watch->holder_budget, HOLDER_SHARE);
    for (size_t i = 0; i < count && budget_allows(&watch->holder_budget); i++)
        find_holder(watch, watch->mutexes.entries.items[watch->next_mutex++ % count].object);
    budget_close(&watch->holder_budget);
}

/* The CPUs that any of the threads may run on. */
static uint32_t count_cpus(const struct wait_watch *watch)
{
    cpu_set_t all[CPU_SET_COUNT] = {0}, own[CPU_SET_COUNT];
    for (size_t i = 0; i < MIN(watch->by_tid.entries.count, (size_t)AFFINITY_LIMIT); i++) {
        if (sched_getaffinity((pid_t)watch->by_tid.entries.items[i].number, sizeof own, own) == 0)
            CPU_OR_S(sizeof all, all, all, own);
    }
    return (uint32_t)CPU_COUNT_S(sizeof all, all);
}

/* An account vanishes with its thread, so each is read soon after it has changed. */
static void read_accounts(struct wait_watch *watch, uint64_t now_ns)
{
    budget_open(&watch->account_budget, ACCOUNT_SHARE);
    for (size_t left = queue_count(&watch->accounts);
         left > 0 && budget_allows(&watch->account_budget); left--) {
        struct watched *thread = roster_find(&watch->by_tid, queue_pop(&watch->accounts));
        struct capture_schedule totals = {0};
        if (!thread)
            continue;
        thread->awaits_account = false;
        if (now_ns < thread->account_due_ns) {
            want_account(watch, thread);
        } else if (proc_thread_schedule(thread->pid, thread->tid, &totals.cpu_ns,
                                        &totals.ready_ns)) {
            thread->account_due_ns = now_ns + ACCOUNT_EVERY_NS;
            if (now_ns >= watch->cpus_due_ns) {
                watch->cpus_due_ns = now_ns + COUNT_CPUS_EVERY_NS;
                totals.cpu_count = count_cpus(watch);
            }
            add_finding(watch, CAPTURE_SCHEDULE, thread->pid, thread->tid)->event.schedule = totals;
        }
    }
    budget_close(&watch->account_budget);
}

void wait_watch_look(struct wait_watch *watch, uint64_t now_ns, const struct capture_sink *next)
{
    if (!watch)
        return;
    watch->next = next;
    emit_findings(watch, now_ns);
    if (watch->finding_count) /* The stream is behind, so the states are not those of now. */
        return;
    watch->is_flooded = watch->change_count * FLOOD_CHANGE_EVERY_NS > now_ns - watch->looked_ns;
    watch->looked_ns = now_ns;
    watch->change_count = 0;
    look_at_threads(watch, now_ns);
    look_at_mutexes(watch);
    read_accounts(watch, now_ns);
}

uint64_t wait_watch_pace_ns(const struct wait_watch *watch, uint64_t longest_ns)
{
    if (!watch)
        return longest_ns;
    bool is_slow = watch->is_flooded || watch->look_budget.left_ns < 0;
    return MIN(longest_ns, is_slow ? SLOW_PACE_NS : USUAL_PACE_NS);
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
    while (watch->by_tid.entries.count)
        forget(watch, (uint32_t)watch->by_tid.entries.items[0].number);
    roster_release(&watch->by_tid);
    roster_release(&watch->mutexes);
    vec_release(&watch->surprising.tids);
    vec_release(&watch->predictable.tids);
    vec_release(&watch->accounts.tids);
    VEC_EACH(finding, &watch->findings)
        blocked_thread_release(&finding->look);
    vec_release(&watch->findings);
    free(watch);
}
