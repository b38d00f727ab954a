#include "base/os_thread.h"

#include <errno.h>
#include <process.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/os_windows.h"
#include "base/units.h"

struct os_thread {
    HANDLE handle;
    void (*run)(void *context);
    void *context;
};

struct os_monitor {
    SRWLOCK lock;
    CONDITION_VARIABLE condition;
};

static unsigned WINAPI thread_entry(void *argument)
{
    struct os_thread *thread = argument;
    thread->run(thread->context);
    return 0;
}

struct error *os_thread_start(void (*run)(void *context), void *context, struct os_thread **out)
{
    CLEANUP(memory_cleanup) struct os_thread *thread = MEMORY_NEW(struct os_thread);
    *thread = (struct os_thread){.run = run, .context = context};
    thread->handle = (HANDLE)_beginthreadex(NULL, 0, thread_entry, thread, 0, NULL);
    if (!thread->handle)
        return error_from_errno(errno, "starting a thread");
    *out = TAKE(thread);
    return NULL;
}

void os_thread_join(struct os_thread *thread)
{
    if (thread) {
        WaitForSingleObject(thread->handle, INFINITE);
        CloseHandle(thread->handle);
    }
    free(thread);
}

void os_thread_sleep(uint64_t duration_ns)
{
    Sleep((DWORD)((duration_ns + NS_PER_MS - 1) / NS_PER_MS));
}

void os_thread_prefer_promptness(void)
{
    SetThreadPriority(GetCurrentThread(), THREAD_PRIORITY_HIGHEST);
}

unsigned os_thread_cpu_count(void)
{
    DWORD_PTR allowed = 0, present = 0;
    /* A process that spans several groups of processors has no one mask. */
    if (!GetProcessAffinityMask(GetCurrentProcess(), &allowed, &present) || !allowed)
        return GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
    return (unsigned)__builtin_popcountll(allowed);
}

struct os_monitor *os_monitor_create(void)
{
    struct os_monitor *monitor = MEMORY_NEW(struct os_monitor);
    *monitor = (struct os_monitor){SRWLOCK_INIT, CONDITION_VARIABLE_INIT};
    return monitor;
}

void os_monitor_destroy(struct os_monitor *monitor)
{
    free(monitor);
}

void os_monitor_lock(struct os_monitor *monitor)
{
    AcquireSRWLockExclusive(&monitor->lock);
}

void os_monitor_unlock(struct os_monitor *monitor)
{
    ReleaseSRWLockExclusive(&monitor->lock);
}

void os_monitor_wait(struct os_monitor *monitor)
{
    SleepConditionVariableSRW(&monitor->condition, &monitor->lock, INFINITE, 0);
}

void os_monitor_wake_all(struct os_monitor *monitor)
{
    WakeAllConditionVariable(&monitor->condition);
}
