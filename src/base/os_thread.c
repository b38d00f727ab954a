/* os_thread.c: the parallel loop, which is the same on every system. */
#include "base/os_thread.h"

#include <stdatomic.h>

#include "base/memory.h"

struct loop {
    atomic_size_t next_index;
    atomic_uint next_worker;
    size_t count;
    void (*run)(void *context, size_t index, unsigned worker);
    void *context;
};

static void work(void *argument)
{
    struct loop *loop = argument;
    unsigned worker = loop->next_worker++;
    for (size_t index = loop->next_index++; index < loop->count; index = loop->next_index++)
        loop->run(loop->context, index, worker);
}

void os_thread_for_each(size_t count, void (*run)(void *context, size_t index, unsigned worker),
                        void *context)
{
    struct loop loop = {.count = count, .run = run, .context = context};
    size_t cpu_count = os_thread_cpu_count(), worker_count = MIN(count, cpu_count);
    CLEANUP(memory_cleanup)
    struct os_thread **threads = memory_alloc(worker_count, sizeof *threads);
    /* The other workers take the share of a thread that cannot start. */
    for (size_t i = 1; i < worker_count; i++)
        error_destroy(os_thread_start(work, &loop, &threads[i]));
    work(&loop);
    for (size_t i = 1; i < worker_count; i++)
        os_thread_join(threads[i]);
}
