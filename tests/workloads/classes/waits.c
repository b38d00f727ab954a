/* waits.c: ways to burn time without doing work, each beside as much real work. */
#include <immintrin.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/time.h>
#include <ucontext.h>
#include <unistd.h>

#include "../workload.h"

static const double half_s = 0.25;
static atomic_int is_over;
static pthread_spinlock_t lock;

KEEP static void work(void)
{
    BURN(half_s);
}

static void end_wait(int signal)
{
    (void)signal;
    is_over = 1;
    pthread_spin_unlock(&lock); /* NOLINT(bugprone-signal-handler): it is one store. */
}

/* A wait lasts for a set CPU time, however busy the machine is. */
static void start_wait(void)
{
    pthread_spin_init(&lock, PTHREAD_PROCESS_PRIVATE);
    pthread_spin_lock(&lock);
    signal(SIGPROF, end_wait);
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_usec = (long)(half_s * 1e6)}, NULL);
}

KEEP static void spin_lock(void)
{
    pthread_spin_lock(&lock);
    BARRIER();
}

KEEP static void pause_loop(void)
{
    while (!is_over)
        _mm_pause();
}

KEEP static void backoff(void)
{
    for (int count = 1; !is_over; count = count % 16 + 1) {
        for (int i = 0; i < count; i++)
            _mm_pause();
    }
}

/* On a busy machine, a thread that yields gets hardly any CPU time. */
KEEP static void yield_loop(void)
{
    signal(SIGALRM, end_wait);
    alarm(2);
    while (!is_over)
        sched_yield();
}

/* Only a rule of the user's can know that this waits. */
KEEP static void poll_flag(void)
{
    while (!is_over)
        continue;
}

/* A loop that pauses now and then, and works all the time. */
KEEP static void busy_worker(void)
{
    while (!is_over) {
        SPIN(20000);
        _mm_pause();
    }
}

static ucontext_t home, fibers[2];

KEEP static void busy_loop(int step_count)
{
    SPIN(step_count);
}

static void run_fiber(int index, int step_count)
{
    while (!is_over) {
        busy_loop(step_count);
        swapcontext(&fibers[index], &fibers[!index]);
    }
}

static void alternate(int step_count)
{
    static char stacks[2][1 << 16];
    for (int i = 0; i < 2; i++) {
        getcontext(&fibers[i]);
        fibers[i].uc_stack = (stack_t){.ss_sp = stacks[i], .ss_size = sizeof stacks[i]};
        fibers[i].uc_link = &home;
        makecontext(&fibers[i], (void (*)(void))run_fiber, 2, i, step_count);
    }
    swapcontext(&home, &fibers[0]);
}

KEEP static void working_fibers(void)
{
    alternate(50000);
}

KEEP static void switching_fibers(void)
{
    alternate(1);
}

int main(int argc, char **argv)
{
    work();
    double start_s = thread_seconds();
    start_wait();
    SCENARIO(spin_lock);
    SCENARIO(pause_loop);
    SCENARIO(backoff);
    SCENARIO(yield_loop);
    SCENARIO(poll_flag);
    SCENARIO(busy_worker);
    SCENARIO(working_fibers);
    SCENARIO(switching_fibers);
    printf("share %f\n", 1 - start_s / thread_seconds());
    return 0;
}
