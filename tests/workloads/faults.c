/* faults.c: takes page faults and context switches in known places, and counts them itself. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "workload.h"

enum {
    PAGE_BYTES = 4096,
    MANY = 3000,
    FEW = 1000,
    NAPS = 50
};

static struct rusage usage(void)
{
    struct rusage now;
    getrusage(RUSAGE_THREAD, &now);
    return now;
}

static char *fresh_pages(const char *name, size_t count)
{
    char *pages =
        mmap(NULL, count * PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(pages, count * PAGE_BYTES, MADV_NOHUGEPAGE);
    printf("%s_start %lu\n", name, (unsigned long)pages);
    printf("%s_end %lu\n", name, (unsigned long)pages + count * PAGE_BYTES);
    return pages;
}

KEEP static void touch_many(volatile char *pages)
{
    for (size_t i = 0; i < MANY; i++)
        pages[i * PAGE_BYTES] = 1; /* the store */
}

KEEP static void touch_few(volatile char *pages)
{
    for (size_t i = 0; i < FEW; i++)
        pages[i * PAGE_BYTES] = 2;
}

KEEP static void measure(const char *name, void (*touch)(volatile char *), size_t count)
{
    char *pages = fresh_pages(name, count);
    long before = usage().ru_minflt;
    touch(pages);
    printf("%s %ld\n", name, usage().ru_minflt - before);
}

KEEP static void compute(void)
{
    BURN(0.1);
}

static void *nap(void *unused)
{
    pthread_setname_np(pthread_self(), "napper");
    for (int i = 0; i < NAPS; i++)
        usleep(100);
    struct rusage own = usage();
    printf("switches %ld\n", own.ru_nvcsw + own.ru_nivcsw);
    return unused;
}

static void move_to(const char *cpu)
{
    cpu_set_t set;
    CPU_ZERO(&set);
    CPU_SET(atoi(cpu), &set);
    sched_setaffinity(0, sizeof set, &set);
}

/* Two arguments name a CPU for each function that touches pages. */
int main(int argc, char **argv)
{
    if (argc > 2)
        move_to(argv[1]);
    measure("touch_many", touch_many, MANY);
    compute();
    if (argc > 2)
        move_to(argv[2]);
    measure("touch_few", touch_few, FEW);
    pthread_t napper;
    pthread_create(&napper, NULL, nap, NULL);
    pthread_join(napper, NULL);
}
