/* many_stacks.c: keeps threads busy in 4,096 different stacks. Usage: many_stacks THREADS SECONDS
 * Each thread uses that much CPU time. */
#include <pthread.h>

#include "../tests/workloads/workload.h"

enum {
    DEPTH = 12,
    THREAD_LIMIT = 64
};

KEEP static void descend(unsigned path, int depth)
{
    if (depth == 0) {
        SPIN(5000);
    } else if (path & 1) {
        descend(path >> 1, depth - 1);
        __asm__ volatile("nop"); /* Keeps the two calls apart. */
    } else {
        descend(path >> 1, depth - 1);
        BARRIER();
    }
}

static void *work(void *seconds)
{
    while (thread_seconds() < *(const double *)seconds) {
        for (unsigned path = 0; path < 1 << DEPTH; path++)
            descend(path, DEPTH);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    int count = argc == 3 ? atoi(argv[1]) : 0;
    if (count < 1 || count > THREAD_LIMIT)
        return 2;
    double seconds = atof(argv[2]);
    pthread_t threads[THREAD_LIMIT];
    for (int i = 0; i < count; i++)
        pthread_create(&threads[i], NULL, work, &seconds);
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
