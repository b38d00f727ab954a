/* Frames of nested tasks of many names and lengths, on two threads, as a game has them.
 * Usage: task_frames SECONDS */
#include <hotspur/annotate.h>
#include <pthread.h>

#include "../tests/workloads/workload.h"

static double until_s;

KEEP static void job(unsigned *seed)
{
    static const char *const names[] = {"animate", "collide", "cull", "think", "mix", "stream"};
    HOTSPUR_BEGIN_TEXT(names[rand_r(seed) % 6]);
    SPIN(rand_r(seed) % 4000);
    if (rand_r(seed) % 3 == 0)
        job(seed);
    HOTSPUR_END();
}

static void *run(void *is_main)
{
    HOTSPUR_ZONE("run");
    for (unsigned seed = is_main != NULL; wall_seconds() < until_s;) {
        if (is_main)
            HOTSPUR_FRAME("display");
        HOTSPUR_ZONE("update");
        for (int i = 0; i < 4000; i++)
            job(&seed);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    until_s = wall_seconds() + (argc > 1 ? atof(argv[1]) : 1);
    pthread_t worker;
    pthread_create(&worker, NULL, run, NULL);
    run(&worker);
    pthread_join(worker, NULL);
    return 0;
}
