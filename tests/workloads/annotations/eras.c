/* eras.c: a run whose start is unlike its end, within one task. The last era takes a second. */
#include "itt.h"

KEEP static void *sleeper(void *unused)
{
    BEGIN("Idle");
    pause();
    return unused;
}

KEEP static void *early_work(void *unused)
{
    BEGIN("Early");
    BURN(0.01);
    END();
    return unused;
}

KEEP static void late_work(void)
{
    BEGIN("Late");
    SPIN(1000000);
    END();
    SPIN(500000);
}

int main(void)
{
    __itt_metadata_str_add_with_scope(game, __itt_scope_global, NAME("build"), "r42", 3);
    __itt_counter level = __itt_counter_create("level", "game");
    __itt_counter_inc_delta(level, 3);
    __itt_counter_inc_delta(level, 4);
    __itt_counter era = __itt_counter_create("era", "game");
    __itt_counter_inc(era);
    pthread_t thread;
    pthread_create(&thread, NULL, sleeper, NULL);
    BEGIN("Run");
    for (double until_s = wall_seconds() + 1.5; wall_seconds() < until_s;)
        in_thread(early_work);
    /* Readings of both clocks, from which a test can tell the CPU time of any final part. */
    for (double until_s = wall_seconds() + 1; wall_seconds() < until_s;) {
        late_work();
        printf("%f %f\n", wall_seconds(), thread_seconds());
    }
    __itt_counter_inc(era);
    END();
    return 0;
}
