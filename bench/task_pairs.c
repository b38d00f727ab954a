/* Times back-to-back tasks, beside two reads of the time-stamp counter. With -DWITH_ITT they go
 * through Intel's stub, and else through hotspur/annotate.h.
 * Usage: task_pairs COUNT [NAME_COUNT]    makes that many handles before the first task. */
#include <x86intrin.h>

#include "../tests/workloads/workload.h"

#ifdef WITH_ITT
#include <ittnotify.h>

static __itt_domain *domain;
static __itt_string_handle *name;

static void make_handles(long count)
{
    domain = __itt_domain_create("bench");
    for (long i = 0; i < count; i++) {
        char text[32];
        snprintf(text, sizeof text, "task number %ld", i);
        name = __itt_string_handle_create(text);
    }
}

static inline void pair(void)
{
    __itt_task_begin(domain, __itt_null, __itt_null, name);
    __itt_task_end(domain);
}
#else
#include <hotspur/annotate.h>

static void make_handles(long count)
{
    (void)count;
}

static inline void pair(void)
{
    HOTSPUR_ZONE("task");
}
#endif

int main(int argc, char **argv)
{
    long count = argc > 1 ? atol(argv[1]) : 1;
    double start_s = wall_seconds();
    make_handles(argc > 2 ? atol(argv[2]) : 1);
    printf("handles_s %.9f\n", wall_seconds() - start_s);

    start_s = thread_seconds();
    for (long i = 0; i < count; i++)
        __asm__ volatile("" : : "r"(__rdtsc()), "r"(__rdtsc()));
    printf("rdtsc_ns %f\n", (thread_seconds() - start_s) * 1e9 / (double)count);

    start_s = wall_seconds();
    double start_cpu_s = thread_seconds();
    for (long i = 0; i < count; i++)
        pair();
    printf("pair_cpu_ns %f\n", (thread_seconds() - start_cpu_s) * 1e9 / (double)count);
    printf("pair_ns %f\n", (wall_seconds() - start_s) * 1e9 / (double)count);
    return 0;
}
