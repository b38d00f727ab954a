#include "capture/waits/watched_threads_linux.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/memory.h"
#include "capture/proc_linux.h"

enum {
    PREDICTABLE_REPEAT_COUNT = 1,
    CPU_SET_COUNT = 8, /* Room for 8,192 CPUs. */
    AFFINITY_LIMIT = 256,
};

size_t tid_queue_count(const struct tid_queue *queue)
{
    return queue->tids.count - queue->head;
}

uint32_t tid_queue_pop(struct tid_queue *queue)
{
    uint32_t tid = queue->tids.items[queue->head++];
    if (queue->head > queue->tids.count / 2) {
        queue->tids.count -= queue->head;
        memmove(queue->tids.items, queue->tids.items + queue->head, queue->tids.count * sizeof tid);
        queue->head = 0;
    }
    return tid;
}

static void want_look(struct watched_threads *all, struct watched *thread)
{
    bool is_predictable = thread->repeat_count >= PREDICTABLE_REPEAT_COUNT;
    struct tid_queue *queue = is_predictable ? &all->predictable : &all->surprising;
    if (!thread->awaits_look)
        VEC_PUSH(&queue->tids, thread->tid);
    thread->awaits_look = true;
}

void watched_want_account(struct watched_threads *all, struct watched *thread)
{
    if (!thread->awaits_account)
        VEC_PUSH(&all->accounts.tids, thread->tid);
    thread->awaits_account = true;
}

static uint64_t mutex_key(uint32_t pid, uint64_t vaddr)
{
    return hash_u64(vaddr) + pid;
}

void watched_join_mutex(struct watched_threads *all, struct watched *thread,
                        const struct blocked_thread *look)
{
    uint64_t vaddr = look->wait.object_vaddr, key = mutex_key(thread->pid, vaddr);
    thread->mutex = roster_find(&all->mutexes, key);
    if (!thread->mutex) {
        thread->mutex = MEMORY_NEW(struct contended);
        roster_add(&all->mutexes, key, thread->mutex);
    }
    *thread->mutex = (struct contended){thread->pid, thread->tid, thread->mutex->waiter_count + 1,
                                        vaddr, look->names_owner_in_word};
}

static void leave_state(struct watched_threads *all, struct watched *thread)
{
    struct contended *mutex = TAKE(thread->mutex);
    if (mutex && --mutex->waiter_count == 0) {
        roster_remove(&all->mutexes, mutex_key(mutex->pid, mutex->vaddr));
        free(mutex);
    }
    all->running_count -= thread->has_state && thread->state == THREAD_RUNNING;
    thread->has_state = thread->is_seen = false;
}

void watched_change_state(struct watched_threads *all, struct watched *thread,
                          enum thread_state state, uint64_t time_ns)
{
    leave_state(all, thread);
    all->change_count++;
    thread->has_state = true;
    thread->state = state;
    thread->changed_ns = time_ns;
    all->running_count += state == THREAD_RUNNING;
    if (state != THREAD_READY)
        want_look(all, thread);
    watched_want_account(all, thread);
}

void watched_forget(struct watched_threads *all, uint32_t tid)
{
    struct watched *thread = roster_find(&all->by_tid, tid);
    if (!thread)
        return;
    leave_state(all, thread);
    roster_remove(&all->by_tid, tid);
    free(thread);
}

void watched_meet(struct watched_threads *all, const struct capture_event *event)
{
    watched_forget(all, event->tid);
    struct watched *thread = MEMORY_NEW(struct watched);
    *thread = (struct watched){.pid = event->pid, .tid = event->tid};
    roster_add(&all->by_tid, event->tid, thread);
    if (event->kind == CAPTURE_THREAD_FOUND)
        want_look(all, thread);
    if (event->kind != CAPTURE_THREAD_START)
        watched_want_account(all, thread);
}

static uint32_t inner_tid(struct watched *thread)
{
    if (!thread->inner_tid)
        thread->inner_tid = proc_innermost_tid(thread->pid, thread->tid);
    return thread->inner_tid;
}

uint32_t watched_outer_tid(struct watched_threads *all, uint32_t asker_tid, uint32_t id)
{
    struct watched *asker = roster_find(&all->by_tid, asker_tid);
    const struct watched *namesake = roster_find(&all->by_tid, id);
    if (!id || !asker)
        return 0;
    if ((namesake && namesake->pid == asker->pid) || inner_tid(asker) == asker->tid)
        return namesake ? id : 0;
    VEC_EACH(entry, &all->by_tid.entries) {
        struct watched *thread = entry->object;
        if (thread->pid == asker->pid && inner_tid(thread) == id)
            return thread->tid;
    }
    return 0;
}

uint32_t watched_cpu_count(const struct watched_threads *all)
{
    cpu_set_t joined[CPU_SET_COUNT] = {0}, own[CPU_SET_COUNT];
    for (size_t i = 0; i < MIN(all->by_tid.entries.count, (size_t)AFFINITY_LIMIT); i++) {
        if (sched_getaffinity((pid_t)all->by_tid.entries.items[i].number, sizeof own, own) == 0)
            CPU_OR_S(sizeof joined, joined, joined, own);
    }
    return (uint32_t)CPU_COUNT_S(sizeof joined, joined);
}

void watched_release(struct watched_threads *all)
{
    while (all->by_tid.entries.count)
        watched_forget(all, (uint32_t)all->by_tid.entries.items[0].number);
    roster_release(&all->by_tid);
    roster_release(&all->mutexes);
    vec_release(&all->surprising.tids);
    vec_release(&all->predictable.tids);
    vec_release(&all->accounts.tids);
}
