/* Runs until its input ends, and does what each line asks. It answers with the CPU time that took.
 */
#include "workload.h"

#include <hotspur/annotate.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef WITH_ITT
#include <ittnotify.h>
#endif

static atomic_bool breeds;
static pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;
static atomic_int awake_count;

KEEP static void first(void)
{
    BURN(0.3);
}

KEEP static void second(void)
{
    BURN(0.3);
}

static void *in_second(void *unused)
{
    second();
    return unused;
}

static void *rest(void *unused)
{
    pause();
    return unused;
}

static pthread_t start(void *(*run)(void *))
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 1 << 16);
    pthread_t thread;
    if (pthread_create(&thread, &attributes, run, NULL) != 0)
        exit(1);
    return thread;
}

/* Each starts the next, so some are born during any attach. They work once that is over. */
static void *breed(void *unused)
{
    usleep(2000);
    awake_count++;
    if (breeds && awake_count < 400)
        start(breed);
    pthread_mutex_lock(&gate);
    SPIN(3000000);
    pthread_mutex_unlock(&gate);
    awake_count--;
    return unused;
}

static void release_brood(void)
{
    breeds = false;
    pthread_mutex_unlock(&gate);
    while (awake_count)
        usleep(10000);
}

static void tasks(void)
{
    for (int i = 0; i < 1000; i++) {
#ifdef WITH_ITT
        static __itt_domain *domain;
        static __itt_string_handle *name;
        domain = domain ? domain : __itt_domain_create("service");
        name = name ? name : __itt_string_handle_create("request");
        __itt_task_begin(domain, __itt_null, __itt_null, name);
        __itt_task_end(domain);
#else
        HOTSPUR_ZONE("request");
#endif
    }
}

static void in_child(void (*work)(void))
{
    if (fork() == 0) {
        work();
        _exit(0);
    }
    wait(NULL);
}

#define ON(command) if (strcmp(line, command "\n") == 0)

static void *serve(void *unused)
{
    for (char line[64]; fgets(line, sizeof line, stdin);) {
        double start_seconds = clock_seconds(CLOCK_PROCESS_CPUTIME_ID);
        ON("first") first();
        ON("second") second();
        ON("thread") pthread_join(start(in_second), NULL);
        ON("child") in_child(second);
        ON("tasks") tasks();
        ON("child tasks") in_child(tasks);
        ON("name") HOTSPUR_THREAD_NAME("named long ago");
        ON("private") prctl(PR_SET_DUMPABLE, 0);
        ON("crowd") for (int i = 0; i < 2000; i++) start(rest);
        ON("breed") pthread_mutex_lock(&gate), breeds = true, start(breed);
        ON("release") release_brood();
        printf("%f\n", clock_seconds(CLOCK_PROCESS_CPUTIME_ID) - start_seconds);
        fflush(stdout);
        ON("leave")
        {
            start(serve);
            pthread_exit(NULL);
        }
    }
    exit(0);
    return unused;
}

int main(void)
{
    serve(NULL);
}
