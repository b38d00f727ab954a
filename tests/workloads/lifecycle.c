/* lifecycle.c: threads, processes and libraries that come and go. Usage: lifecycle SCENARIO
 * [ARG...]
 */
#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "one_cpu.h"
#include "workload.h"

static char **arguments;

#define BUSY_FUNCTION(name)               \
    KEEP static void name(double seconds) \
    {                                     \
        BURN(seconds);                    \
    }
BUSY_FUNCTION(parent_work)
BUSY_FUNCTION(child_work)
BUSY_FUNCTION(before_exec)
BUSY_FUNCTION(worker_work)
BUSY_FUNCTION(early_work)
BUSY_FUNCTION(late_work)

static void print_usage(void)
{
    struct rusage usage[2];
    getrusage(RUSAGE_SELF, &usage[0]);
    getrusage(RUSAGE_CHILDREN, &usage[1]);
    double seconds = 0;
    for (int i = 0; i < 2; i++) {
        seconds += (double)(usage[i].ru_utime.tv_sec + usage[i].ru_stime.tv_sec) +
                   (double)(usage[i].ru_utime.tv_usec + usage[i].ru_stime.tv_usec) / 1e6;
    }
    printf("cpu %f\n", seconds);
}

static void run_threads(int count, void *(*run)(void *))
{
    pthread_t *threads = calloc((size_t)count, sizeof *threads);
    for (long i = 0; i < count; i++) {
        if (pthread_create(&threads[i], NULL, run, (void *)i) != 0)
            abort();
    }
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    free(threads);
}

static void *named_worker(void *number)
{
    char name[16];
    snprintf(name, sizeof name, "worker-%d", (int)(long)number);
    pthread_setname_np(pthread_self(), name);
    worker_work(0.15);
    return NULL;
}

static void eight_threads(void)
{
    run_threads(8, named_worker);
    print_usage();
}

static void *brief_worker(void *unused)
{
    worker_work(0.0005);
    usleep(200000);
    return unused;
}

static void many_threads(void)
{
    run_threads(2000, brief_worker);
    print_usage();
}

static void main_exits_first(void)
{
    pthread_t thread;
    for (long i = 0; i < 2; i++)
        pthread_create(&thread, NULL, named_worker, (void *)i);
    pthread_exit(NULL);
}

static void *exec_other(void *unused)
{
    execv(arguments[0], arguments);
    return unused;
}

/* ARG... is the program that the second child becomes. */
static void fork_and_exec(void)
{
    if (fork() == 0) {
        child_work(0.2);
        _exit(0);
    }
    if (fork() == 0) {
        before_exec(0.2);
        run_threads(1, exec_other);
        _exit(1);
    }
    parent_work(0.2);
    while (wait(NULL) > 0) {
    }
}

static void short_processes(void)
{
    for (int i = 0; i < 400; i++) {
        if (fork() == 0)
            _exit(exec_other(NULL) == NULL);
        wait(NULL);
    }
    print_usage();
}

static void two_milliseconds(void)
{
    child_work(0.002);
}

static void *run_plugin(const char *path, double seconds)
{
    void *library = dlopen(path, RTLD_NOW);
    void (*run)(double) = library ? (void (*)(double))dlsym(library, "plugin_run") : NULL;
    if (!run)
        abort();
    run(seconds);
    dlclose(library);
    return (void *)run;
}

static void swap_libraries(void)
{
    void *first = run_plugin(arguments[0], 0.3), *second = run_plugin(arguments[1], 0.1);
    printf("same_address %d\n", first == second);
}

static void *churn_loader(void *unused)
{
    while (thread_seconds() < 0.15) {
        void *volatile block = malloc(200000);
        run_plugin(arguments[0], 0);
        free(block);
    }
    return unused;
}

static void loader_churn(void)
{
    run_threads(4, churn_loader);
}

static void delete_self(void)
{
    unlink(arguments[0]);
    parent_work(0.3);
}

static void half_in_kernel(void)
{
    static char buffer[1 << 20];
    int zeros = open("/dev/zero", O_RDONLY);
    for (int round = 0; round < 10; round++) {
        parent_work(0.05);
        for (double until = thread_seconds() + 0.05; thread_seconds() < until;) {
            if (read(zeros, buffer, sizeof buffer) < 0)
                abort();
        }
    }
    print_usage();
}

/* Gives the number of equal steps that it took. */
KEEP static long spin_until(double wall_until)
{
    long step_count = 0;
    for (; wall_seconds() < wall_until; step_count++)
        SPIN(300);
    return step_count;
}

KEEP static void first_quarter(double wall_until, long *step_count)
{
    *step_count += spin_until(wall_until);
}

KEEP static void other_quarters(double wall_until, long *step_count)
{
    *step_count += spin_until(wall_until);
}

/* One cycle a millisecond, by the wall clock. The kernel's tick keeps step with it too, and takes
 * the CPU away at the same point of each, so the true share is counted. */
static void lockstep(void)
{
    long first_count = 0, other_count = 0;
    while (thread_seconds() < 1) {
        double cycle = (double)(long long)(wall_seconds() * 1000);
        first_quarter((cycle + 0.25) / 1000, &first_count);
        other_quarters((cycle + 1) / 1000, &other_count);
    }
    printf("first_share %f\n", (double)first_count / (double)(first_count + other_count));
}

/* The same, in time slices that start and end on the kernel's ticks. */
static void lockstep_in_turns(void)
{
    keep_to_one_cpu();
    if (fork() == 0) {
        child_work(1);
        _exit(0);
    }
    lockstep();
    wait(NULL);
}

/* Prints its pid and works; once its input ends, it works a little more and says so. */
static void until_input_ends(void)
{
    printf("pid %d\n", getpid());
    fflush(stdout);
    while (poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, 0) == 0)
        early_work(0.005);
    late_work(0.05);
    print_usage();
}

int main(int argc, char **argv)
{
    arguments = argv + 2;
    SCENARIO(eight_threads);
    SCENARIO(many_threads);
    SCENARIO(main_exits_first);
    SCENARIO(fork_and_exec);
    SCENARIO(short_processes);
    SCENARIO(two_milliseconds);
    SCENARIO(swap_libraries);
    SCENARIO(loader_churn);
    SCENARIO(delete_self);
    SCENARIO(half_in_kernel);
    SCENARIO(lockstep);
    SCENARIO(lockstep_in_turns);
    SCENARIO(until_input_ends);
    return 0;
}
