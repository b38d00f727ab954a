/* idle_threads.c: 2,000 threads that each wake once a second, beside one that works in bursts. */
#include <pthread.h>
#include <unistd.h>

#include "../tests/workloads/workload.h"

enum {
    THREAD_COUNT = 2000,
    STACK_BYTES = 1 << 16,
    BURST_COUNT = 30
};

static void *doze(void *unused)
{
    for (usleep((useconds_t)(rand() % 1000000));; sleep(1))
        SPIN(2000);
    return unused;
}

KEEP static void burst(void)
{
    BURN(0.05);
}

int main(void)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    for (int i = 0; i < THREAD_COUNT; i++) {
        pthread_t thread;
        if (pthread_create(&thread, &attributes, doze, NULL) != 0)
            return 1;
    }
    for (int i = 0; i < BURST_COUNT; i++) {
        usleep(250000);
        burst();
    }
    printf("burst %f\n", BURST_COUNT * 0.05);
    return 0;
}
