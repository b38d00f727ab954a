/* watched_threads_linux.h: what the wait watch knows of each thread, and whose turn it is to be
 * looked at. A zeroed set is empty. */
#pragma once

#include "base/roster.h"
#include "capture/waits/blocked_thread_linux.h"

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

struct tid_queue {
    VEC(uint32_t) tids;
    size_t head;
};

struct watched_threads {
    struct roster by_tid, mutexes;
    size_t running_count;
    uint64_t change_count; /* Of states. The caller may reset it. */
    /* When time is short, threads that always wait in one place must not starve the rest. */
    struct tid_queue surprising, predictable, accounts;
};

size_t tid_queue_count(const struct tid_queue *queue);
uint32_t tid_queue_pop(struct tid_queue *queue);
void watched_want_account(struct watched_threads *all, struct watched *thread);
void watched_join_mutex(struct watched_threads *all, struct watched *thread,
                        const struct blocked_thread *look);
void watched_change_state(struct watched_threads *all, struct watched *thread,
                          enum thread_state state, uint64_t time_ns);
void watched_forget(struct watched_threads *all, uint32_t tid);
void watched_meet(struct watched_threads *all, const struct capture_event *event);
/* The thread that a process knows by that id, or 0. */
uint32_t watched_outer_tid(struct watched_threads *all, uint32_t asker_tid, uint32_t id);
/* The CPUs that any of the threads may run on. */
uint32_t watched_cpu_count(const struct watched_threads *all);
void watched_release(struct watched_threads *all);
