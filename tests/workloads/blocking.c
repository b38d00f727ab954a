/* blocking.c: threads that wait in known ways. Each function that waits reports "NAME.blocked",
 * "NAME.ready" and "NAME.count", by the scheduler's own account of its thread.
 * Usage: blocking SCENARIO [NUMBER] */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <alloca.h>
#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#ifdef WITH_ITT
#include <ittnotify.h>
#endif

#include "one_cpu.h"
#include "workload.h"

enum {
    ROUND_COUNT = 4,
    ROUND_US = 40000,
};

static int number;
static _Atomic int is_done;

struct account {
    double blocked, ready, cpu, count;
};

/* `blocked` counts from an arbitrary start. */
KEEP static struct account account_now(void)
{
    char line[96] = "";
    int file = open("/proc/thread-self/schedstat", O_RDONLY);
    if (read(file, line, sizeof line - 1) <= 0)
        exit(3);
    close(file);
    struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    double ready = atof(strchr(line, ' ')) / 1e9, cpu = thread_seconds();
    return (struct account){wall_seconds() - cpu - ready, ready, cpu, (double)usage.ru_nvcsw};
}

KEEP static void report(const char *name, struct account before)
{
    struct account now = account_now();
    printf("%s.blocked %.6f\n%s.ready %.6f\n%s.cpu %.6f\n%s.count %.0f\n", name,
           now.blocked - before.blocked, name, now.ready - before.ready, name, now.cpu - before.cpu,
           name, now.count - before.count);
}

/* A thread's function, which does something `count` times. */
#define WAITER(name, count, ...)                        \
    KEEP static void *name(void *unused)                \
    {                                                   \
        pthread_setname_np(pthread_self(), #name);      \
        struct account before = account_now();          \
        for (int round = 0; round < (count); round++) { \
            __VA_ARGS__;                                \
        }                                               \
        report(#name, before);                          \
        return unused;                                  \
    }

static pthread_t start(void *(*function)(void *))
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, function, NULL) != 0)
        exit(3);
    return thread;
}

static void run_all(void *(*const *functions)(void *), int count)
{
    pthread_t threads[32];
    for (int i = 0; i < count; i++)
        threads[i] = start(functions[i]);
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

#define RUN_ALL(...)                                 \
    run_all((void *(*const[])(void *)){__VA_ARGS__}, \
            sizeof((void *(*[])(void *)){__VA_ARGS__}) / sizeof(void *))

static pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;
static struct {
    char padding[64];
    pthread_mutex_t mutex;
    pthread_cond_t changed;
} queue = {"", PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};
static pthread_rwlock_t table_lock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_barrier_t meeting;
static sem_t tickets;
static pthread_mutex_t *heap_mutex;
static int fifo, silent_pipe[2];

static struct timespec in_a_round(void)
{
    struct timespec time;
    clock_gettime(CLOCK_REALTIME, &time);
    long nanoseconds = time.tv_nsec + ROUND_US * 1000L;
    return (struct timespec){time.tv_sec + nanoseconds / 1000000000, nanoseconds % 1000000000};
}

static void *nap(void *unused)
{
    usleep(ROUND_US);
    return unused;
}

#define TIMED(call, ...)                \
    struct timespec end = in_a_round(); \
    call(__VA_ARGS__, &end)

WAITER(on_mutex, 1, pthread_mutex_lock(&gate); pthread_mutex_unlock(&gate))
WAITER(on_heap, ROUND_COUNT, TIMED(pthread_mutex_timedlock, heap_mutex))
WAITER(on_condition, ROUND_COUNT, pthread_mutex_lock(&queue.mutex);
       TIMED(pthread_cond_timedwait, &queue.changed, &queue.mutex);
       pthread_mutex_unlock(&queue.mutex))
WAITER(on_rwlock, ROUND_COUNT, TIMED(pthread_rwlock_timedrdlock, &table_lock))
WAITER(on_semaphore, ROUND_COUNT, TIMED(sem_timedwait, &tickets))
WAITER(on_barrier, ROUND_COUNT, pthread_barrier_wait(&meeting))
WAITER(on_sleep, ROUND_COUNT, usleep(ROUND_US))
WAITER(on_read, ROUND_COUNT, char byte; if (read(fifo, &byte, 1) != 1) exit(3))
WAITER(on_poll, ROUND_COUNT, poll(&(struct pollfd){silent_pipe[0], POLLIN, 0}, 1, ROUND_US / 1000))
WAITER(on_join, ROUND_COUNT, pthread_join(start(nap), NULL))

KEEP static void hold_and_sleep(void)
{
    for (int round = 0; round < ROUND_COUNT; round++) {
        usleep(ROUND_US);
        if (write(fifo, "", 1) != 1)
            exit(3);
        pthread_barrier_wait(&meeting);
    }
}

/* Frames that cannot be unwound without rbp, above what is left of deeper calls. */
KEEP static void sleep_in_alloca(int size)
{
    char text[32];
    snprintf(text, sizeof text, "%f", wall_seconds());
    char *room = alloca((size_t)size);
    __asm__ volatile("" : : "r"(room), "r"(text) : "memory");
    poll(NULL, 0, ROUND_US / 1000);
    BARRIER();
}

WAITER(on_alloca, ROUND_COUNT, sleep_in_alloca(3000 + 16 * round))

static void reasons(void)
{
    heap_mutex = calloc(1, sizeof(pthread_mutex_t));
#ifdef WITH_ITT
    __itt_sync_create(heap_mutex, "mutex", "asset cache", 0);
    __itt_sync_create(&gate, "mutex", "what was here before", 0);
    __itt_sync_destroy(&gate);
#endif
    unlink("blocking.fifo");
    mkfifo("blocking.fifo", 0600);
    fifo = open("blocking.fifo", O_RDWR);
    if (fifo < 0 || pipe(silent_pipe) != 0)
        exit(3);
    sem_init(&tickets, 0, 0);
    pthread_barrier_init(&meeting, NULL, 2);
    pthread_rwlock_wrlock(&table_lock);
    pthread_mutex_lock(heap_mutex);
    pthread_mutex_lock(&gate);
    pthread_t threads[] = {start(on_mutex),  start(on_heap),      start(on_condition),
                           start(on_rwlock), start(on_semaphore), start(on_barrier),
                           start(on_sleep),  start(on_read),      start(on_poll),
                           start(on_join),   start(on_alloca)};
    hold_and_sleep();
    pthread_mutex_unlock(&gate);
    for (size_t i = 0; i < sizeof threads / sizeof *threads; i++)
        pthread_join(threads[i], NULL);
}

static volatile char *absent_page;

WAITER(on_fault, 1, absent_page[0]++)

/* The page comes when the descriptor is closed. Reports nothing if the system does not allow it. */
static void fault(void)
{
    int faults = (int)syscall(SYS_userfaultfd, UFFD_USER_MODE_ONLY);
    absent_page = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    struct uffdio_register range = {{(size_t)absent_page, 4096}, UFFDIO_REGISTER_MODE_MISSING, 0};
    if (faults < 0 || ioctl(faults, UFFDIO_API, &(struct uffdio_api){.api = UFFD_API}) != 0 ||
        ioctl(faults, UFFDIO_REGISTER, &range) != 0)
        return;
    pthread_t thread = start(on_fault);
    struct uffd_msg message;
    if (read(faults, &message, sizeof message) < 0)
        exit(3);
    usleep(ROUND_COUNT * ROUND_US);
    close(faults);
    pthread_join(thread, NULL);
}

KEEP static void sleep_in_fiber(void)
{
    usleep(ROUND_COUNT * ROUND_US);
    BARRIER();
}

static void fiber(void)
{
    static char stack[1 << 16];
    ucontext_t own, other;
    getcontext(&other);
    other.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    other.uc_link = &own;
    makecontext(&other, sleep_in_fiber, 0);
    swapcontext(&own, &other);
}

/* BURN is too coarse for these. */
#define WORK(seconds)                                                              \
    for (double until_ = thread_seconds() + (seconds); thread_seconds() < until_;) \
    SPIN(20000)

KEEP static void inside_lock(void)
{
    WORK(number / 1e6);
}

KEEP static void outside_lock(void)
{
    WORK(number / 1e6);
}

#define TAKE_TURNS(name)                                                    \
    WAITER(name, 200000 / number, pthread_mutex_lock(&gate); inside_lock(); \
           pthread_mutex_unlock(&gate); outside_lock())

TAKE_TURNS(first_taker)
TAKE_TURNS(second_taker)
TAKE_TURNS(third_taker)

/* Each holds the mutex for NUMBER microseconds, and works as long without it. */
static void turns(void)
{
    RUN_ALL(first_taker, second_taker, third_taker);
}

static double short_seconds[2];

KEEP static void short_a(void)
{
    double start_s = wall_seconds();
    nanosleep(&(struct timespec){0, number * 1000L}, NULL);
    short_seconds[0] += wall_seconds() - start_s;
}

KEEP static void short_b(void)
{
    double start_s = wall_seconds();
    ppoll(&(struct pollfd){silent_pipe[0], POLLIN, 0}, 1, &(struct timespec){0, number * 1000L},
          NULL);
    short_seconds[1] += wall_seconds() - start_s;
}

WAITER(alternate, 1000, short_a(); short_b(); short_b(); short_b())

/* Waits of NUMBER microseconds that only their stacks tell apart. */
static void brief(void)
{
    if (pipe(silent_pipe) != 0)
        exit(3);
    RUN_ALL(alternate);
    printf("short_a %.6f\nshort_b %.6f\n", short_seconds[0], short_seconds[1]);
}

KEEP static void prepare_alone(void)
{
    BURN(0.15);
}

WAITER(hog_a, 1, BURN(0.12))
WAITER(hog_b, 1, BURN(0.12))
/* A batch thread does not take the CPU when it wakes, so that is where its ready time is. */
WAITER(latecomer, 25, sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0}); usleep(4000))

/* A serial start, three threads on one CPU, and a rest. */
static void crowd(void)
{
    keep_to_one_cpu();
    double start_s = wall_seconds();
    prepare_alone();
    printf("alone %.6f\n", wall_seconds() - start_s);
    RUN_ALL(hog_a, hog_b, latecomer);
    usleep(100000);
}

static int pipes[2][2];

static void pass_on(int from, int to)
{
    char byte = 0;
    SPIN(2000);
    if (write(pipes[to][1], &byte, 1) != 1 || read(pipes[from][0], &byte, 1) != 1)
        exit(3);
}

WAITER(ping, number, pass_on(0, 1))
WAITER(pong, number, char byte; if (read(pipes[1][0], &byte, 1) != 1) exit(3); SPIN(2000);
       if (write(pipes[0][1], &byte, 1) != 1) exit(3))

/* NUMBER round trips. */
static void switches(void)
{
    if (pipe(pipes[0]) != 0 || pipe(pipes[1]) != 0)
        exit(3);
    double start_s = wall_seconds();
    RUN_ALL(ping, pong);
    printf("elapsed %.6f\n", wall_seconds() - start_s);
}

static void switches_on_one_cpu(void)
{
    keep_to_one_cpu();
    switches();
}

KEEP static void *doze(void *unused)
{
    while (!is_done)
        usleep(500000 + (useconds_t)(random() % 500000));
    return unused;
}

/* NUMBER threads that wake once or twice a second, for five seconds. */
static void idle(void)
{
    for (int i = 0; i < number; i++)
        start(doze);
    sleep(5);
    is_done = 1;
}

static pthread_mutex_t left = PTHREAD_MUTEX_INITIALIZER, right = PTHREAD_MUTEX_INITIALIZER;

#define EMBRACE(name, first, second)                                              \
    WAITER(name, 1, pthread_mutex_lock(&(first)); pthread_barrier_wait(&meeting); \
           pthread_mutex_lock(&(second)))

EMBRACE(left_first, left, right)
EMBRACE(right_first, right, left)

/* Two threads in a deadlock, until standard input ends. Each line is answered. */
static void deadlock(void)
{
    pthread_barrier_init(&meeting, NULL, 3);
    start(left_first);
    start(right_first);
    pthread_barrier_wait(&meeting);
    while (left.__data.__lock != 2 || right.__data.__lock != 2)
        usleep(1000);
    for (char line[64]; fgets(line, sizeof line, stdin); fflush(stdout)) {
        usleep(100000);
        puts("0");
    }
}

int main(int argc, char **argv)
{
    number = argc > 2 ? atoi(argv[2]) : 1;
    SCENARIO(reasons);
    SCENARIO(fault);
    SCENARIO(fiber);
    SCENARIO(turns);
    SCENARIO(brief);
    SCENARIO(crowd);
    SCENARIO(switches);
    SCENARIO(switches_on_one_cpu);
    SCENARIO(idle);
    SCENARIO(deadlock);
    return 0;
}
