/* holders.c: finds what the holder of a mutex was doing while others waited.
 *
 * A waiter marks the mutex as it comes, and unlocking clears the mark. So where a look finds the
 * mark, the holder has had the mutex since the last waiter came or was woken, and its samples from
 * that time were taken with the mutex held. */
#include <stdlib.h>

#include "base/hash.h"
#include "base/memory.h"
#include "base/units.h"
#include "record/waits/state.h"

#define LONGEST_LOOK_NS (500 * NS_PER_US)
#define LEAST_MARGIN_NS (100 * NS_PER_US)
/* Each waiter gets a row for each change, so a crowd is told less often. */
#define TELL_EVERY_NS_PER_WAITER (100 * NS_PER_US)

enum {
    CROWD_COUNT = 8,
    MARGIN_FACTOR = 8,
    TELLING_WAKE_COUNT = 4,
    GUESS_THREAD_LIMIT = 256,
};

struct lock {
    VEC(struct waiting_thread *) waiters;
    uint32_t holder_tid, holder_flags;
    uint64_t unchanged_ns; /* Since when the holder, whoever it is, has held it. */
    uint64_t seen_ns, told_ns;
    uint64_t preempted_ns; /* The holder's total at `seen_ns`. */
    bool names_holder;
    uint32_t woken_tids[2]; /* The waiters that were last let through, latest first. */
};

static uint64_t lock_key(const struct process *process, uint64_t vaddr)
{
    return hash_u64(vaddr) + process->row.id;
}

/* True if `hold` only carries the last one on. Otherwise that ends halfway between the two. */
static bool follow_hold(struct hold *last, struct hold *hold)
{
    if (last->thread == hold->thread && !((last->flags ^ hold->flags) & WAIT_HOLDER_BLOCKED)) {
        hold->stack = hold->stack ? hold->stack : last->stack;
        last->stack = last->stack ? last->stack : hold->stack;
    }
    hold->end_ns = MAX(hold->end_ns, last->end_ns);
    bool is_same =
        last->thread == hold->thread && last->stack == hold->stack && last->flags == hold->flags;
    last->end_ns += (hold->end_ns - last->end_ns) / (is_same ? 1 : 2);
    return is_same;
}

static void add_hold(struct waiting_thread *waiter, struct hold hold)
{
    if (waiter->open.hold_count &&
        follow_hold(&waiter->holds.items[waiter->holds.count - 1], &hold))
        return;
    VEC_PUSH(&waiter->holds, hold);
    waiter->open.hold_count++;
}

static void tell_waiters(struct waits *waits, struct lock *lock, struct hold hold, uint64_t time_ns)
{
    size_t count = lock->waiters.count;
    if (hold.stack && !(hold.flags & (WAIT_HOLDER_BLOCKED | WAIT_HOLDER_GUESSED)))
        id_map_put(&waits->holder_stacks, lock->waiters.items[0]->open.cause.object, hold.stack);
    if (count > CROWD_COUNT && time_ns < lock->told_ns + count * TELL_EVERY_NS_PER_WAITER)
        return;
    lock->told_ns = time_ns;
    VEC_EACH(waiter, &lock->waiters)
        add_hold(*waiter, hold);
}

static struct hold sampled_hold(const struct lock *lock, const struct waiting_thread *holder)
{
    return (struct hold){holder->sample_ns, holder->thread->row.id, holder->sample_stack,
                         lock->holder_flags};
}

/* The look itself may have taken the holder's CPU, so its state at that moment says little. */
static bool was_mostly_ready(struct lock *lock, const struct waiting_thread *holder,
                             uint64_t time_ns)
{
    bool is_ready = holder->has_state && holder->state == THREAD_READY;
    uint64_t lately_ns = is_ready ? time_ns - MIN(time_ns, holder->changed_ns) : 0;
    uint64_t before_ns = lock->preempted_ns;
    lock->preempted_ns = holder->preempted_ns + lately_ns;
    if (lock->holder_tid != holder->thread->row.tid)
        return lately_ns > LONGEST_LOOK_NS;
    return 2 * (lock->preempted_ns - before_ns) > time_ns - lock->seen_ns;
}

static void see_holder(struct waits *waits, struct lock *lock, const struct waiting_thread *holder,
                       uint32_t flags, uint64_t time_ns)
{
    uint32_t tid = holder ? holder->thread->row.tid : 0;
    bool was_ready = holder && was_mostly_ready(lock, holder, time_ns);
    if (!tid || (lock->holder_tid && lock->holder_tid != tid))
        lock->unchanged_ns = time_ns;
    lock->holder_tid = tid;
    lock->holder_flags = flags;
    lock->seen_ns = time_ns;
    if (!holder)
        return;

    struct hold hold = {time_ns, holder->thread->row.id, .flags = flags};
    if (waits_is_blocked(holder)) {
        hold.stack = holder->open.cause.stack;
        hold.flags |= WAIT_HOLDER_BLOCKED;
    } else if (holder->sample_ns >= MAX(lock->unchanged_ns, holder->woken_ns)) {
        hold = sampled_hold(lock, holder);
    }
    if (was_ready && !waits_is_blocked(holder)) {
        hold.end_ns = time_ns;
        hold.flags |= WAIT_HOLDER_READY;
    }
    tell_waiters(waits, lock, hold, time_ns);
}

static void stop_guessing(struct waits *waits, const struct lock *lock)
{
    __auto_type locks = &waits->anonymous_locks;
    for (size_t i = locks->count; i-- > 0;) {
        if (locks->items[i] == lock)
            locks->items[i] = locks->items[--locks->count];
    }
}

void holders_apply(struct waits *waits, const struct capture_event *holder_event)
{
    const struct capture_holder *seen = &holder_event->holder;
    const struct process *process = processes_find(waits->processes, holder_event->pid);
    struct lock *lock =
        process ? roster_find(&waits->locks, lock_key(process, seen->object_vaddr)) : NULL;
    if (!lock || !lock->waiters.count)
        return;
    if (seen->was_released)
        lock->unchanged_ns = holder_event->time_ns;
    if (seen->is_held && !seen->tid)
        return;
    if (seen->tid && !lock->names_holder) {
        lock->names_holder = true;
        lock->holder_tid = 0;
        stop_guessing(waits, lock);
        VEC_EACH(waiter, &lock->waiters) {
            (*waiter)->holds.count -= (*waiter)->open.hold_count;
            (*waiter)->open.hold_count = 0;
        }
    }
    const struct waiting_thread *holder = seen->is_held ? waits_find(waits, seen->tid) : NULL;
    see_holder(waits, lock, holder && holder->lock != lock ? holder : NULL, 0,
               holder_event->time_ns);
}

/* The only thread of the process that runs, or if none does, the only one that sleeps or does I/O.
 */
static const struct waiting_thread *only_candidate(const struct waits *waits,
                                                   const struct process *process)
{
    const struct waiting_thread *found[2] = {NULL, NULL};
    size_t counts[2] = {0, 0};
    if (waits->processes->by_tid.entries.count > GUESS_THREAD_LIMIT)
        return NULL;
    VEC_EACH(entry, &waits->processes->by_tid.entries) {
        const struct waiting_thread *thread = ((const struct thread *)entry->object)->waiting;
        if (!thread || thread->thread->process != process)
            continue;
        bool is_blocked = waits_is_blocked(thread);
        enum wait_reason reason = thread->open.cause.reason;
        if (!is_blocked || reason == REASON_SLEEP || reason == REASON_IO) {
            found[is_blocked] = thread;
            counts[is_blocked]++;
        }
    }
    return counts[counts[0] == 0] == 1 ? found[counts[0] == 0] : NULL;
}

void holders_guess(struct waits *waits, uint64_t time_ns)
{
    VEC_EACH(each, &waits->anonymous_locks) {
        struct lock *lock = *each;
        const struct waiting_thread *holder = waits_find(waits, lock->woken_tids[0]);
        if (!holder)
            holder = only_candidate(waits, lock->waiters.items[0]->thread->process);
        if (holder)
            see_holder(waits, lock, holder, WAIT_HOLDER_GUESSED, time_ns);
    }
}

void holders_join(struct waits *waits, struct waiting_thread *waiter, uint64_t vaddr)
{
    uint64_t key = lock_key(waiter->thread->process, vaddr);
    struct lock *lock = roster_find(&waits->locks, key);
    if (!lock) {
        lock = MEMORY_NEW(struct lock);
        roster_add(&waits->locks, key, lock);
    }
    lock->unchanged_ns = MAX(lock->unchanged_ns, waiter->changed_ns);
    if (!lock->waiters.count && !lock->names_holder)
        VEC_PUSH(&waits->anonymous_locks, lock);
    /* It was woken in vain, or has had its turn. */
    uint32_t tid = waiter->thread->row.tid;
    if (lock->woken_tids[0] == tid)
        lock->woken_tids[0] = lock->woken_tids[1];
    if (lock->woken_tids[0] == lock->woken_tids[1] || lock->woken_tids[1] == tid)
        lock->woken_tids[1] = 0;
    waiter->lock = waiter->last_lock = lock;
    waiter->lock_position = lock->waiters.count;
    VEC_PUSH(&lock->waiters, waiter);
}

/* Most short waits are not seen, and each of them marks the mutex anew. */
void holders_note_switch(struct waiting_thread *thread, uint64_t time_ns)
{
    if (thread->last_lock)
        thread->last_lock->unchanged_ns = MAX(thread->last_lock->unchanged_ns, time_ns);
}

void holders_leave(struct waits *waits, struct waiting_thread *waiter, uint64_t time_ns)
{
    struct lock *lock = TAKE(waiter->lock);
    if (!lock)
        return;
    /* Without a sample from after the last look, the end of each hold would go short. It must be
     * well before the unlocking, which is known only by how long this thread takes to wake. */
    const struct waiting_thread *holder = waits_find(waits, lock->holder_tid);
    uint64_t margin_ns = MAX(LEAST_MARGIN_NS, MARGIN_FACTOR * schedule_usual_delay_ns(waiter));
    if (holder && waiter->balance.wake_count >= TELLING_WAKE_COUNT &&
        holder->sample_ns > lock->seen_ns && lock->seen_ns > lock->unchanged_ns &&
        holder->sample_ns + margin_ns < time_ns)
        tell_waiters(waits, lock, sampled_hold(lock, holder), time_ns);
    lock->holder_tid = 0;
    lock->unchanged_ns = time_ns;
    if (lock->woken_tids[0] != waiter->thread->row.tid)
        lock->woken_tids[1] = lock->woken_tids[0];
    lock->woken_tids[0] = waiter->thread->row.tid;

    struct waiting_thread *moved = lock->waiters.items[--lock->waiters.count];
    lock->waiters.items[waiter->lock_position] = moved;
    moved->lock_position = waiter->lock_position;
    if (!lock->waiters.count && !lock->names_holder)
        stop_guessing(waits, lock);
}

void holders_release(struct waits *waits)
{
    VEC_EACH(entry, &waits->locks.entries) {
        vec_release(&((struct lock *)entry->object)->waiters);
        free(entry->object);
    }
    roster_release(&waits->locks);
    vec_release(&waits->anonymous_locks);
}
