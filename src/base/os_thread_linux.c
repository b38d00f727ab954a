#include "base/os_thread.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>

#include "base/memory.h"

struct os_thread {
    pthread_t handle;
    void (*run)(void *context);
    void *context;
};

struct os_monitor {
    pthread_mutex_t mutex;
    pthread_cond_t condition;
};

static void *thread_entry(void *argument)
{
    struct os_thread *thread = argument;
    thread->run(thread->context);
    return NULL;
}

struct error *os_thread_start(void (*run)(void *context), void *context, struct os_thread **out)
{
    CLEANUP(memory_cleanup) struct os_thread *thread = MEMORY_NEW(struct os_thread);
    *thread = (struct os_thread){.run = run, .context = context};

    sigset_t blocked, previous;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGBUS);
    sigdelset(&blocked, SIGSEGV);
    pthread_sigmask(SIG_SETMASK, &blocked, &previous);
    int failure = pthread_create(&thread->handle, NULL, thread_entry, thread);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    if (failure)
        return error_from_errno(failure, "starting a thread (see ulimit -u)");
    *out = TAKE(thread);
    return NULL;
}

void os_thread_join(struct os_thread *thread)
{
    if (thread)
        pthread_join(thread->handle, NULL);
    free(thread);
}

unsigned os_thread_cpu_count(void)
{
    cpu_set_t allowed[8]; /* Room for 8,192 CPUs. */
    if (sched_getaffinity(0, sizeof allowed, allowed) != 0)
        return 1;
    return (unsigned)CPU_COUNT_S(sizeof allowed, allowed);
}

struct os_monitor *os_monitor_create(void)
{
    struct os_monitor *monitor = MEMORY_NEW(struct os_monitor);
    pthread_mutex_init(&monitor->mutex, NULL);
    pthread_cond_init(&monitor->condition, NULL);
    return monitor;
}

void os_monitor_destroy(struct os_monitor *monitor)
{
    if (!monitor)
        return;
    pthread_cond_destroy(&monitor->condition);
    pthread_mutex_destroy(&monitor->mutex);
    free(monitor);
}

void os_monitor_lock(struct os_monitor *monitor)
{
    pthread_mutex_lock(&monitor->mutex);
}

void os_monitor_unlock(struct os_monitor *monitor)
{
    pthread_mutex_unlock(&monitor->mutex);
}

void os_monitor_wait(struct os_monitor *monitor)
{
    pthread_cond_wait(&monitor->condition, &monitor->mutex);
}

void os_monitor_wake_all(struct os_monitor *monitor)
{
    pthread_cond_broadcast(&monitor->condition);
}
