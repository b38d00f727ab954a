/* stacks.c: call stacks that are hard to follow. Usage: stacks SCENARIO */
#include <alloca.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include "workload.h"

KEEP static void bottom(double seconds)
{
    BURN(seconds);
}

/* About 150 bytes a frame. */
KEEP static void descend(int depth, double seconds)
{
    volatile char padding[136];
    padding[0] = 0;
    if (depth > 1)
        descend(depth - 1, seconds);
    else
        bottom(seconds);
    padding[1] = padding[0];
}

KEEP static void often(void)
{
    descend(3000, 0.03);
    BARRIER();
}

KEEP static void seldom(void)
{
    descend(3000, 0.01);
    BARRIER();
}

KEEP static void two_callers(void)
{
    for (int i = 0; i < 25; i++) {
        often();
        seldom();
    }
}

/* Its larger frame shifts the recursion's. */
KEEP static void seldom_and_shifted(void)
{
    volatile char padding[200];
    padding[0] = 0;
    descend(3000, 0.0001);
    padding[1] = padding[0];
}

/* The stack has mostly changed by the time that the recorder looks. */
KEEP static void quick_callers(void)
{
    while (thread_seconds() < 1) {
        for (int i = 0; i < 3; i++)
            descend(3000, 0.0001);
        seldom_and_shifted();
    }
}

KEEP static void stay_shallow(void)
{
    /* A copy would end at an untouched page in the random gap below the environment. */
    for (volatile char *at = __builtin_frame_address(0); at < getenv("PADDING"); at += 1024)
        (void)*at;
    while (poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, 0) == 0)
        SPIN(500000);
}

/* Each changes its ways once standard input has ended. */
KEEP static void goes_deep(void)
{
    stay_shallow();
    for (int i = 0; i < 200; i++)
        descend(100, 0.003);
    BARRIER();
}

KEEP static void starts_deep_child(void)
{
    stay_shallow();
    if (fork() == 0)
        goes_deep();
    wait(NULL);
}

KEEP static void too_deep(void)
{
    volatile int depth = 70000;
    descend(depth, 0.1);
    BARRIER();
}

KEEP static void huge_frame(void)
{
    volatile char array[128 * 1024];
    for (size_t i = 0; i < sizeof array; i++)
        array[i] = 0;
    BURN(0.3);
}

KEEP static void huge_frame_by_pointer(void)
{
    void (*volatile function)(void) = huge_frame;
    function();
    BARRIER();
}

/* The kernel's copy of the stack ends at the first page that was never touched. */
KEEP static void untouched_frame(void)
{
    volatile char array[40 * 1024];
    array[0] = 0;
    bottom(0.3);
    array[1] = array[0];
}

/* gcc finds this frame's caller by an expression. */
KEEP static void realigned(size_t size_bytes)
{
    _Alignas(64) volatile char aligned[64];
    volatile char *dynamic = alloca(size_bytes);
    dynamic[0] = aligned[0] = 0;
    bottom(0.2);
    dynamic[1] = aligned[0];
}

KEEP static void realigned_frame(void)
{
    realigned(100);
    BARRIER();
}

KEEP static int tiny_leaf(int value)
{
    BARRIER();
    return value * 3 + 1;
}

KEEP static int middle(int value)
{
    value = tiny_leaf(value);
    BARRIER();
    return value;
}

KEEP static void short_calls(void)
{
    while (thread_seconds() < 0.3) {
        for (int i = 0; i < 1000000; i++)
            middle(i);
    }
}

static volatile sig_atomic_t is_handled;

KEEP static void handler(int number)
{
    bottom(0.3);
    is_handled = number;
}

KEEP static void interrupted(void)
{
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 50000}, NULL);
    while (!is_handled) {
    }
}

KEEP static void in_handler(void)
{
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_ONSTACK}, NULL);
    interrupted();
    BARRIER();
}

KEEP static void on_signal_stack(void)
{
    static char memory[64 * 1024];
    sigaltstack(&(stack_t){.ss_sp = memory, .ss_size = sizeof memory}, NULL);
    in_handler();
    BARRIER();
}

KEEP static void read_clock(void)
{
    double until = wall_seconds() + 0.3;
    while (wall_seconds() < until || thread_seconds() < 0.1) {
    }
}

KEEP __attribute__((noreturn)) static void never_returns(void)
{
    bottom(0.2);
    exit(0);
}

KEEP static void ends_in_call(void)
{
    never_returns();
}

static ucontext_t home, fibers[2];

KEEP static void red_work(void)
{
    SPIN(20000);
}

KEEP static void blue_work(void)
{
    SPIN(20000);
}

KEEP static void relay(int depth, void (*work)(void))
{
    if (depth > 1)
        relay(depth - 1, work);
    else
        work();
    BARRIER();
}

KEEP static void red_twin(void)
{
    relay(8, red_work);
    BARRIER();
}

KEEP static void blue_twin(void)
{
    relay(8, blue_work);
    BARRIER();
}

/* The two stacks have the same frames at the same addresses, between one's work and its twin. */
KEEP static void twins(void)
{
    while (thread_seconds() < 0.1) {
        red_twin();
        blue_twin();
    }
}

KEEP static void red_fiber(void)
{
    for (int i = 0; i < 10000; i++) {
        red_work();
        swapcontext(&fibers[0], &fibers[1]);
    }
}

KEEP static void blue_fiber(void)
{
    for (;;) {
        blue_work();
        swapcontext(&fibers[1], &fibers[0]);
    }
}

KEEP static void two_fibers(void)
{
    /* Junk that looks like return addresses tempts an unwinder that runs past the entry. */
    static void *memory[2][16 * 1024];
    for (int i = 0; i < 2; i++) {
        for (size_t word = 0; word < sizeof memory[i] / sizeof(void *); word++)
            memory[i][word] = __builtin_return_address(0);
        getcontext(&fibers[i]);
        fibers[i].uc_stack = (stack_t){.ss_sp = memory[i], .ss_size = sizeof memory[i] / 2};
        fibers[i].uc_link = &home;
        makecontext(&fibers[i], i ? blue_fiber : red_fiber, 0);
    }
    swapcontext(&home, &fibers[0]);
}

/* It has no unwind entry, and leaves neither rsp nor rbp as a guess would need them. */
void bare_loop(unsigned long step_count);
__asm__(".text\n.globl bare_loop\n.type bare_loop, @function\nbare_loop:\n"
        "push %rbp\npush %rbx\npush %r12\nmov %rdi, %rbp\n"
        "1: imul %rbx, %rbx\ndec %rbp\njnz 1b\n"
        "pop %r12\npop %rbx\npop %rbp\nret\n.size bare_loop, . - bare_loop\n");

KEEP static void without_rules(void)
{
    bare_loop(300000000);
    BARRIER();
}

int main(int argc, char **argv)
{
    SCENARIO(two_callers);
    SCENARIO(quick_callers);
    SCENARIO(goes_deep);
    SCENARIO(starts_deep_child);
    SCENARIO(too_deep);
    SCENARIO(huge_frame);
    SCENARIO(huge_frame_by_pointer);
    SCENARIO(untouched_frame);
    SCENARIO(realigned_frame);
    SCENARIO(short_calls);
    SCENARIO(in_handler);
    SCENARIO(on_signal_stack);
    SCENARIO(read_clock);
    SCENARIO(ends_in_call);
    SCENARIO(twins);
    SCENARIO(two_fibers);
    SCENARIO(without_rules);
    return 0;
}
