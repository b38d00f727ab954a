/* shared_work.c: two named threads reach one function through callers of their own. */
#include <pthread.h>
#include <sys/prctl.h>

#include "workload.h"

KEEP static void shared(double seconds)
{
    BURN(seconds);
}

KEEP static void *load(void *unused)
{
    prctl(PR_SET_NAME, "loader");
    shared(0.3);
    BARRIER();
    return unused;
}

KEEP static void *draw(void *unused)
{
    prctl(PR_SET_NAME, "=\"a\",\033[1m\xff");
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
