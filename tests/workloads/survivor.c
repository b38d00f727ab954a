/* survivor.c: two threads that work, sleep and make tasks until standard input ends, and a little
 * longer. It exits with 0 only if every sleep was whole and every sum right.
 * Usage: survivor [ROUND_LIMIT]    After so many rounds, a thread sleeps until the input ends. */
#include <hotspur/annotate.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>

#include "workload.h"

enum {
    TASKS_PER_ROUND = 2000,
    STEPS_PER_TASK = 100,
    LAST_ROUND_COUNT = 3
};

static atomic_int failure_count;
static long round_limit = 300;

KEEP static void work(void)
{
    volatile long sum = 0;
    for (int task = 0; task < TASKS_PER_ROUND; task++) {
        HOTSPUR_ZONE("Step");
        for (int step = 0; step < STEPS_PER_TASK; step++)
            sum += step;
    }
    failure_count += sum != (long)TASKS_PER_ROUND * STEPS_PER_TASK * (STEPS_PER_TASK - 1) / 2;
}

static void *run(void *unused)
{
    struct pollfd input = {.events = POLLIN};
    for (int round = 0, left_count = LAST_ROUND_COUNT; left_count > 0; round++) {
        work();
        int ready_count = poll(&input, 1, round < round_limit ? 1 : -1);
        failure_count += ready_count < 0;
        left_count -= ready_count > 0;
    }
    return unused;
}

int main(int argc, char **argv)
{
    if (argc > 1)
        round_limit = strtol(argv[1], NULL, 10);
    puts("started");
    fflush(stdout);
    pthread_t other;
    pthread_create(&other, NULL, run, NULL);
    run(NULL);
    pthread_join(other, NULL);
    printf("failures %d\n", failure_count);
    return failure_count != 0;
}
