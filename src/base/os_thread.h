/* os_thread.h: threads, locks and parallel loops. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

struct os_thread;

/* The new thread receives no asynchronous signals. */
struct error *os_thread_start(void (*run)(void *context), void *context, struct os_thread **out);
/* Waits for the thread and frees it. Accepts NULL. */
void os_thread_join(struct os_thread *thread);

void os_thread_sleep(uint64_t duration_ns);

/* Asks that the calling thread run soon after it wakes, also on a busy machine. */
void os_thread_prefer_promptness(void);

/* The number of CPUs that this process may use. */
unsigned os_thread_cpu_count(void);

/* Calls run() once for each index below `count`, in rising order of start, on up to
 * os_thread_cpu_count() threads, and waits. `worker` is below that count and names the thread. */
void os_thread_for_each(size_t count, void (*run)(void *context, size_t index, unsigned worker),
                        void *context);

/* A lock with one condition. */
struct os_monitor;

struct os_monitor *os_monitor_create(void);
void os_monitor_destroy(struct os_monitor *monitor);
void os_monitor_lock(struct os_monitor *monitor);
void os_monitor_unlock(struct os_monitor *monitor);
/* Releases the lock while it waits. It may return without a wake. */
void os_monitor_wait(struct os_monitor *monitor);
void os_monitor_wake_all(struct os_monitor *monitor);
