#include "base/os_thread.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/units.h"

enum {
    PROMPT_SLICE_NS = 500000,
    PROMPT_NICE = -10
};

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
        return error_from_errno(failure, "starting a thread (see ulimit -u, and -v for memory)");
    *out = TAKE(thread);
    return NULL;
}

void os_thread_join(struct os_thread *thread)
{
    if (thread)
        pthread_join(thread->handle, NULL);
    free(thread);
}

void os_thread_sleep(uint64_t duration_ns)
{
    nanosleep(&(struct timespec){(time_t)(duration_ns / NS_PER_S), (long)(duration_ns % NS_PER_S)},
              NULL);
}

void os_thread_prefer_promptness(void)
{
    /* The first version of the kernel's struct sched_attr, which glibc does not declare. */
    struct {
        uint32_t size_bytes, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t slice_ns, deadline_ns, period_ns;
    } wishes = {0};
    if (syscall(SYS_sched_getattr, 0, &wishes, sizeof wishes, 0) != 0 ||
        wishes.policy != SCHED_OTHER)
        return;
    /* Anyone may ask for short slices, which since Linux 6.12 go first. Priority needs privilege.
     */
    wishes.slice_ns = PROMPT_SLICE_NS;
    syscall(SYS_sched_setattr, 0, &wishes, 0);
    setpriority(PRIO_PROCESS, 0, MIN(wishes.nice, PROMPT_NICE));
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
