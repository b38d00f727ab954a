/* contention.c: a serial start, then two threads that take turns with one mutex. It prints how long
 * each really waited, to compare with 'hotspur record --analysis threading'.
 * Usage: contention [ROUNDS] */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static pthread_mutex_t index_lock = PTHREAD_MUTEX_INITIALIZER;
static int round_count = 100;
static _Atomic int is_done;
static double lock_wait_s, sleep_s;

static double now_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* A macro, so that the time stays in the function that uses it. */
#define WORK(milliseconds)                                                      \
    for (double until_s = now_s() + (milliseconds) / 1e3; now_s() < until_s;) { \
        for (volatile int step = 0; step < 20000; step++) {                     \
        }                                                                       \
    }

__attribute__((noinline)) void load(void)
{
    WORK(2 * round_count);
}

__attribute__((noinline)) void rebuild_index(void)
{
    WORK(8);
}

__attribute__((noinline)) void parse(void)
{
    WORK(4);
}

__attribute__((noinline)) void look_up(void)
{
    double start_s = now_s();
    pthread_mutex_lock(&index_lock);
    lock_wait_s += now_s() - start_s;
    pthread_mutex_unlock(&index_lock);
}

__attribute__((noinline)) void await_request(void)
{
    double start_s = now_s();
    nanosleep(&(struct timespec){.tv_nsec = 3000000}, NULL);
    sleep_s += now_s() - start_s;
}

static void *serve(void *unused)
{
    while (!is_done) {
        await_request();
        look_up();
    }
    return unused;
}

int main(int argc, char **argv)
{
    if (argc > 1)
        round_count = atoi(argv[1]);
    load();
    pthread_t server;
    pthread_create(&server, NULL, serve, NULL);
    for (int i = 0; i < round_count; i++) {
        parse();
        pthread_mutex_lock(&index_lock);
        rebuild_index();
        pthread_mutex_unlock(&index_lock);
    }
    is_done = 1;
    pthread_join(server, NULL);
    printf("look_up %.4f\nawait_request %.4f\n", lock_wait_s, sleep_s);
    return 0;
}
