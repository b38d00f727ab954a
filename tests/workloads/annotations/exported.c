/* exported.c: a little of everything that an export holds, and names that no format may obey. */
#include "itt.h"

#include <fcntl.h>
#include <semaphore.h>

enum {
    FRAME_COUNT = 20
};

static sem_t has_started, may_end;

__attribute__((always_inline)) static inline void integrate(void)
{
    BURN(0.004);
}

KEEP static void physics(int frame)
{
    BEGIN("Physics");
    uint64_t bodies = 100 + frame, stale = 0;
    double step = 0.5;
    __itt_metadata_add(game, __itt_null, NAME("bodies"), __itt_metadata_u64, 1, &stale);
    __itt_metadata_add(game, __itt_null, NAME("bodies"), __itt_metadata_u64, 1, &bodies);
    __itt_metadata_add(game, __itt_null, NAME("step"), __itt_metadata_double, 1, &step);
    __itt_metadata_str_add(game, __itt_null, NAME("level"), frame % 2 ? "cave" : "hill", 4);
    integrate();
    TASK("Collide");
    END();
}

KEEP static void odd(void) __asm__("\"=SUM(1;2)<b>&]]>\"");
static void odd(void)
{
    BURN(0.03);
}

KEEP static void *work(void *unused)
{
    pthread_setname_np(pthread_self(), "worker");
    __itt_task_begin(game, ID(1), __itt_null, NAME("Load"));
    BURN(0.03);
    END();
    sem_post(&has_started);
    sem_wait(&may_end);
    return unused;
}

KEEP static void use_kernel(void)
{
    static char buffer[1 << 20];
    int zeros = open("/dev/zero", O_RDONLY);
    for (double until = thread_seconds() + 0.05; thread_seconds() < until;) {
        if (read(zeros, buffer, sizeof buffer) < 0)
            exit(1);
    }
}

static void relate(void)
{
    __itt_task_group(game, ID(3), __itt_null, NAME("Assets"));
    __itt_task_begin(game, ID(2), ID(3), NAME("Decode"));
    END();
    __itt_relation_add(game, ID(2), __itt_relation_is_dependent_on, ID(1));

    __itt_task_begin_overlapped(game, ID(4), __itt_null, NAME("Fetch"));
    __itt_task_begin_overlapped(game, ID(5), __itt_null, NAME("Fetch"));
    __itt_task_end_overlapped(game, ID(4));
    __itt_task_end_overlapped(game, ID(5));

    __itt_set_track(__itt_track_create(NULL, NAME("GPU"), __itt_track_type_normal));
    TASK("Upload");
    __itt_set_track(NULL);
}

int main(void)
{
    sem_init(&has_started, 0, 0);
    sem_init(&may_end, 0, 0);
    for (int id = 1; id <= 5; id++)
        __itt_id_create(game, ID(id));
    pthread_t worker;
    pthread_create(&worker, NULL, work, NULL);
    sem_wait(&has_started);
    __itt_metadata_str_add_with_scope(game, __itt_scope_global, NAME("build"), "nightly", 7);

    __itt_counter counter = __itt_counter_create("alive", "game");
    for (int frame = 0; frame < FRAME_COUNT; frame++) {
        __itt_frame_begin_v3(game, NULL);
        __itt_counter_inc(counter);
        physics(frame);
        __itt_frame_end_v3(game, NULL);
    }
    __itt_marker(game, __itt_null, NAME("saved"), __itt_scope_global);
    relate();

    BEGIN("=HYPERLINK(\"x\",\"y\")");
    odd();
    END();
    TASK("@risk");
    TASK("+1+1");
    TASK("-2+3");
    TASK("\t=1");
    TASK("</script>\n\xff");
    use_kernel();
    sem_post(&may_end);
    pthread_join(worker, NULL);
}
