/* shared_work.c: two named threads reach one function through callers of their own. */
#define _GNU_SOURCE
#include <pthread.h>

#include "workload.h"

KEEP static void shared(double seconds)
{
    BURN(seconds);
}

KEEP static void *load(void *unused)
{
    pthread_setname_np(pthread_self(), "loader");
    shared(0.3);
    BARRIER();
    return unused;
}

KEEP static void *draw(void *unused)
{
    pthread_setname_np(pthread_self(), "=\"a\",\033[1m\xff");
    shared(0.1);
    BARRIER();
    return unused;
}

int main(void)
{
    pthread_t thread;
    return pthread_create(&thread, NULL, load, NULL) || pthread_join(thread, NULL) ||
           pthread_create(&thread, NULL, draw, NULL) || pthread_join(thread, NULL);
}
