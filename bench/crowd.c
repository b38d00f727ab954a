/* crowd.c: starts many threads or processes, which each work for a moment.
 * Usage: crowd threads|processes COUNT AT_ONCE
 * Threads of one wave all live until the wave is complete. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <pthread.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../tests/workloads/workload.h"

enum {
    STACK_BYTES = 1 << 16,
    THREAD_STEPS = 200000,
    PROCESS_STEPS = 300000,
};

static pthread_barrier_t wave_end;

KEEP static void work(unsigned long step_count)
{
    SPIN(step_count);
}

static void *live(void *unused)
{
    work(THREAD_STEPS);
    pthread_barrier_wait(&wave_end);
    return unused;
}

static void run_wave(int count)
{
    pthread_t *threads = calloc((size_t)count, sizeof *threads);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_barrier_init(&wave_end, NULL, (unsigned)count);
    for (int i = 0; i < count; i++) {
        if (pthread_create(&threads[i], &attributes, live, NULL) != 0)
            exit(1);
    }
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    pthread_barrier_destroy(&wave_end);
    free(threads);
}

static void run_processes(char *program, int count, int at_once)
{
    for (int i = 0; i < count; i++) {
        if (i >= at_once)
            wait(NULL);
        if (posix_spawn(NULL, program, NULL, NULL, (char *[]){program, NULL}, environ) != 0)
            exit(1);
    }
    while (wait(NULL) > 0) {
    }
}

int main(int argc, char **argv)
{
    if (argc < 4) {
        work(PROCESS_STEPS);
        return 0;
    }
    int count = atoi(argv[2]), at_once = atoi(argv[3]);
    if (strcmp(argv[1], "processes") == 0)
        run_processes(argv[0], count, at_once);
    else
        for (int left = count; left > 0; left -= at_once)
            run_wave(left < at_once ? left : at_once);
    return 0;
}
