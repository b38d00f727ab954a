/* imported.c: a short run for perf to record. Every function makes a frame, and one thread has
 * another caller. -DRENAMED gives another build, whose functions are in the same places. */
#include <pthread.h>

#include "workload.h"

#ifdef RENAMED
#define heavy impostor
#endif

KEEP static void heavy(void)
{
    BURN(0.06);
}

KEEP static void light(void)
{
    BURN(0.03);
}

KEEP static void middle(void)
{
    heavy();
    BARRIER();
}

KEEP static void *worker(void *unused)
{
    light();
    BARRIER();
    return unused;
}

KEEP static void descend(int depth)
{
    volatile char padding[136];
    padding[0] = 0;
    if (depth > 1)
        descend(depth - 1);
    else
        light();
    padding[1] = padding[0];
}

KEEP static void deep(void)
{
    descend(500);
    BARRIER();
}

int main(int argc, char **argv)
{
    pthread_t thread;
    pthread_create(&thread, NULL, worker, NULL);
    middle();
    pthread_join(thread, NULL);
    SCENARIO(deep);
    return 0;
}
