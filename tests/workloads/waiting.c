/* waiting.c: system calls, signals and privileges that a tracer could disturb.
 * Usage: waiting SCENARIO [STEPS] */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/epoll.h>
#include <sys/random.h>
#include <sys/sem.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "workload.h"

static int poller, semaphore, sockets[2];

static struct timespec span(int milliseconds)
{
    return (struct timespec){milliseconds / 1000, milliseconds % 1000 * 1000000L};
}

/* Each waits for nothing, and tells whether it timed out. */

static int in_epoll_wait(int milliseconds)
{
    return epoll_wait(poller, &(struct epoll_event){0}, 1, milliseconds) == 0;
}

static int in_poll(int milliseconds)
{
    return poll(NULL, 0, milliseconds) == 0;
}

static int in_nanosleep(int milliseconds)
{
    struct timespec time = span(milliseconds);
    return nanosleep(&time, NULL) == 0;
}

static int in_sigtimedwait(int milliseconds)
{
    struct timespec time = span(milliseconds);
    sigset_t never_sent;
    sigemptyset(&never_sent);
    sigaddset(&never_sent, SIGUSR2);
    return sigtimedwait(&never_sent, NULL, &time) < 0 && errno == EAGAIN;
}

static int in_semtimedop(int milliseconds)
{
    struct timespec time = span(milliseconds);
    return semtimedop(semaphore, &(struct sembuf){.sem_op = -1}, 1, &time) < 0 && errno == EAGAIN;
}

static int in_recv(int milliseconds)
{
    struct timeval time = {milliseconds / 1000, milliseconds % 1000 * 1000L};
    setsockopt(sockets[0], SOL_SOCKET, SO_RCVTIMEO, &time, sizeof time);
    return recv(sockets[0], &(char){0}, 1, 0) < 0 && errno == EAGAIN;
}

static const struct {
    const char *name;
    int (*times_out)(int milliseconds);
} waits[] = {
    {"epoll_wait", in_epoll_wait}, {"poll", in_poll},
    {"nanosleep", in_nanosleep},   {"sigtimedwait", in_sigtimedwait},
    {"semtimedop", in_semtimedop}, {"recv", in_recv},
};
#define WAIT_COUNT (sizeof waits / sizeof *waits)

KEEP static void work(double seconds)
{
    for (double until = thread_seconds() + seconds; thread_seconds() < until;)
        SPIN(20000);
}

static void run_waits(int round_count, int milliseconds)
{
    poller = epoll_create1(0);
    semaphore = semget(IPC_PRIVATE, 1, 0600);
    if (poller < 0 || semaphore < 0 || socketpair(AF_UNIX, SOCK_STREAM, 0, sockets) != 0)
        abort();
    for (size_t i = 0; i < WAIT_COUNT; i++) {
        int failure_count = 0;
        double shortest = 1e9;
        for (int round = 0; round < round_count; round++) {
            work(0.0001);
            double start = wall_seconds();
            failure_count += !waits[i].times_out(milliseconds);
            double took = wall_seconds() - start;
            shortest = took < shortest ? took : shortest;
        }
        printf("%s failures %d\n%s shortest %f\n", waits[i].name, failure_count, waits[i].name,
               shortest);
    }
    semctl(semaphore, 0, IPC_RMID);
}

static void brief_waits(void)
{
    run_waits(25, 1);
}

/* A wait that began again at each of these signals would never end. */
static void waits_among_ignored_signals(void)
{
    pid_t parent = getpid(), sender = fork();
    while (sender == 0 && usleep(3000) == 0) {
        if (kill(parent, SIGCHLD) != 0)
            _exit(0);
    }
    run_waits(2, 30);
    kill(sender, SIGKILL);
    wait(NULL);
}

/* The signal comes in the middle, and must not make the wait half as long again. */
static void one_ignored_signal(void)
{
    poller = epoll_create1(0);
    double shortest = 1e9;
    for (int round = 0; round < 6 && shortest > 0.28; round++) {
        if (fork() == 0)
            _exit(usleep(150000));
        double start = wall_seconds();
        double took = in_epoll_wait(200) ? wall_seconds() - start : 0;
        shortest = took < shortest ? took : shortest;
        wait(NULL);
    }
    printf("shortest %f\n", shortest);
}

static atomic_int is_over, failed_count;

static void *keep_waiting(void *unused)
{
    while (!is_over)
        failed_count += !in_epoll_wait(100);
    return unused;
}

/* Each child's end is a SIGCHLD, which wakes a waiting thread if the first one is stopped. */
static void children_beside_waiting_threads(void)
{
    poller = epoll_create1(0);
    pthread_t threads[2];
    for (int i = 0; i < 2; i++)
        pthread_create(&threads[i], NULL, keep_waiting, NULL);
    for (int i = 0; i < 200; i++) {
        if (fork() == 0)
            _exit(0);
        if (i == 0 && usleep(250000) == 0) /* A thread that has yet to wait cannot be guarded. */
            failed_count = 0;
        while (waitpid(-1, NULL, WNOHANG) == 0)
            work(0.0001);
    }
    is_over = 1;
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
    printf("failures %d\n", failed_count);
}

static volatile sig_atomic_t caught_count, caught_sum;

static void catch_signal(int number, siginfo_t *details, void *context)
{
    (void)context;
    caught_count++;
    caught_sum += number == SIGRTMIN ? details->si_value.sival_int : 0;
}

static void caught_signals(void)
{
    struct sigaction action = {.sa_sigaction = catch_signal, .sa_flags = SA_SIGINFO | SA_RESTART};
    sigaction(SIGRTMIN, &action, NULL);
    sigaction(SIGALRM, &action, NULL);
    for (int i = 1; i <= 200; i++) {
        sigqueue(getpid(), SIGRTMIN, (union sigval){.sival_int = i});
        work(0.0002);
    }
    printf("caught %d\nsum %d\n", caught_count, caught_sum);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 10000}, {0, 10000}}, NULL);
    poller = epoll_create1(0);
    int is_interrupted = !in_epoll_wait(60000) && errno == EINTR;
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    printf("interrupted %d\n", is_interrupted);
}

enum {
    BLOCK_WORDS = 1 << 18,
    BLOCK_BYTES = BLOCK_WORDS * sizeof(uint32_t),
    BLOCK_COUNT = 40
};
static uint32_t sent[BLOCK_WORDS], received[BLOCK_WORDS];
static atomic_int short_count, wrong_count;
static int channel[2], is_socket;

static void *receive_blocks(void *unused)
{
    for (int block = 0; block < BLOCK_COUNT; block++) {
        for (ssize_t done = 0, count = 0; done < BLOCK_BYTES; done += count) {
            char *at = (char *)received + done;
            size_t size = (size_t)(BLOCK_BYTES - done);
            count =
                is_socket ? recv(channel[0], at, size, MSG_WAITALL) : read(channel[0], at, size);
            if (count <= 0)
                return unused;
            short_count += is_socket && count != BLOCK_BYTES;
        }
        wrong_count += memcmp(sent, received, BLOCK_BYTES) != 0;
    }
    return unused;
}

static ssize_t send_block(int block)
{
    struct iovec parts[] = {
        {sent, 100000}, {NULL, 0}, {(char *)sent + 100000, BLOCK_BYTES - 100000}};
    if (block % 2)
        return is_socket ? send(channel[1], sent, BLOCK_BYTES, 0)
                         : write(channel[1], sent, BLOCK_BYTES);
    return is_socket ? sendmsg(channel[1], &(struct msghdr){.msg_iov = parts, .msg_iovlen = 3}, 0)
                     : writev(channel[1], parts, 3);
}

/* Without signal handlers, each of these calls moves all that it is asked to. */
static void large_transfers(void)
{
    for (uint32_t i = 0; i < BLOCK_WORDS; i++)
        sent[i] = i;
    for (is_socket = 0; is_socket < 2; is_socket++) {
        pthread_t receiver;
        if (is_socket ? socketpair(AF_UNIX, SOCK_STREAM, 0, channel) : pipe(channel))
            abort();
        pthread_create(&receiver, NULL, receive_blocks, NULL);
        for (int block = 0; block < BLOCK_COUNT; block++)
            short_count += send_block(block) != BLOCK_BYTES;
        close(channel[1]);
        pthread_join(receiver, NULL);
    }
    int zeros = open("/dev/zero", O_RDONLY);
    for (int block = 0; block < BLOCK_COUNT; block++) {
        short_count += getrandom(received, BLOCK_BYTES / 4, 0) != BLOCK_BYTES / 4;
        short_count += read(zeros, received, BLOCK_BYTES) != BLOCK_BYTES;
        wrong_count += received[BLOCK_WORDS / 4 - 1] != 0;
    }
    printf("short %d\nwrong %d\n", short_count, wrong_count);
}

/* A parent sees its child stop and go on, and a stopped child does nothing. */
static void job_control(void)
{
    int status = 0;
    if (pipe2(channel, O_NONBLOCK) != 0)
        abort();
    pid_t child = fork();
    while (child == 0 && write(channel[1], "", 1) == 1)
        work(0.001);
    poll(&(struct pollfd){.fd = channel[0], .events = POLLIN}, 1, -1);
    kill(child, SIGSTOP);
    printf("stopped %d\n", waitpid(child, &status, WUNTRACED) == child && WIFSTOPPED(status));
    while (read(channel[0], received, BLOCK_BYTES) > 0) {
    }
    printf("silent %d\n", poll(&(struct pollfd){.fd = channel[0], .events = POLLIN}, 1, 50) == 0);
    kill(child, SIGCONT);
    printf("continued %d\n", waitpid(child, &status, WCONTINUED) == child && WIFCONTINUED(status));
    printf("busy %d\n", poll(&(struct pollfd){.fd = channel[0], .events = POLLIN}, 1, 60000));
    kill(child, SIGTERM);
    printf("ended %d\n", waitpid(child, &status, 0) == child && WTERMSIG(status) == SIGTERM);
}

static void *do_nothing(void *unused)
{
    return unused;
}

/* Says its pid, and answers each line of input after doing all that a tracer is told of. */
static void on_request(void)
{
    volatile char ballast[60000]; /* Makes each sample large. */
    ballast[0] = 0;
    signal(SIGUSR1, SIG_IGN);
    do {
        pthread_t thread;
        pid_t child = 0;
        pthread_create(&thread, NULL, do_nothing, NULL);
        pthread_join(thread, NULL);
        posix_spawn(&child, "/bin/true", NULL, NULL, (char *[]){"true", NULL}, environ);
        waitpid(child, NULL, 0);
        raise(SIGUSR1);
        work(0.02);
        printf("%d\n", getpid());
        fflush(stdout);
    } while (getchar() != EOF && !ballast[0]);
}

static void identity(void)
{
    printf("euid %d\nenvironment %d\n", geteuid(), getenv("HOME") != NULL);
}

static void fresh_pages(void)
{
    for (double until = thread_seconds() + 0.3; thread_seconds() < until;) {
        volatile char *pages = malloc(64 << 20);
        for (size_t offset = 0; offset < 64 << 20; offset += 4096)
            pages[offset] = 1;
        free((void *)pages);
    }
    work(0.3);
}

KEEP static void between_calls(unsigned long step_count)
{
    for (double until = thread_seconds() + 0.5; thread_seconds() < until;) {
        for (int i = 0; i < 50; i++) {
            SPIN(step_count);
            getppid();
        }
    }
}

int main(int argc, char **argv)
{
    if (argc > 2 && strcmp(argv[1], "between_calls") == 0)
        between_calls(strtoul(argv[2], NULL, 10));
    SCENARIO(brief_waits);
    SCENARIO(waits_among_ignored_signals);
    SCENARIO(one_ignored_signal);
    SCENARIO(children_beside_waiting_threads);
    SCENARIO(caught_signals);
    SCENARIO(large_transfers);
    SCENARIO(job_control);
    SCENARIO(on_request);
    SCENARIO(identity);
    SCENARIO(fresh_pages);
    return 0;
}
