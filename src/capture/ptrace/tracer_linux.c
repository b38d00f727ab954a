#include "capture/ptrace/tracer_linux.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/os_clock.h"
#include "base/os_file.h"
#include "base/os_thread.h"
#include "base/units.h"
#include "capture/machine.h"
#include "capture/proc_linux.h"
#include "capture/ptrace/attach_linux.h"
#include "capture/ptrace/looks_linux.h"
#include "capture/ptrace/stops_linux.h"

enum {
    SPARE_DESCRIPTORS = 16,
    SIGNAL_BATCH = 4,
    FEW_THREADS = 64,
    TIMER_SLACK_NS = 1000,
    STOPS_IN_A_ROW = 64, /* A storm of signals must not hold up the samples. */
};
/* Asking for any thread's stop takes 100 ns or more for each thread, so with many we rest between
 * sweeps, this long for each. Most stops are found sooner, by their signal or among the hot. */
#define FRUITFUL_REST_NS (4 * NS_PER_US)
#define FRUITLESS_REST_NS (40 * NS_PER_US)
/* A thread that has not stopped by then is asleep in the kernel, where no harm can come to it. */
#define PARTING_PATIENCE_NS (300 * NS_PER_MS)
#define PARTING_STEP_NS (10 * NS_PER_MS)

struct tracer {
    struct family family;
    struct looks looks;
    int socket, signals;
    bool must_leave, has_told_of_filling;
    /* The signals of several stops merge into one, so any may hide others. */
    bool may_have_stops;
    uint64_t sweep_due_ns;
};

static void say(const struct tracer *tracer, struct tracer_message message)
{
    send(tracer->socket, &message, sizeof message, MSG_NOSIGNAL | MSG_DONTWAIT);
}

static void list_descriptor(void *context, const char *name)
{
    int *highest = context, descriptor = (int)strtol(name, NULL, 10);
    *highest = MAX(*highest, descriptor);
}

/* Whoever waits for the recorder's pipes or its result to close must not wait for us. */
static void close_inherited(int kept)
{
    int highest = STDERR_FILENO;
    error_destroy(os_file_list("/proc/self/fd", list_descriptor, &highest));
    for (int descriptor = 0; descriptor <= highest; descriptor++) {
        if (descriptor != kept)
            close(descriptor);
    }
}

static void become_tracer(struct tracer *tracer)
{
    sigset_t signals;
    sigfillset(&signals);
    sigprocmask(SIG_SETMASK, &signals, NULL);
    setsid();
    prctl(PR_SET_NAME, "hotspur-tracer");
    prctl(PR_SET_TIMERSLACK, TIMER_SLACK_NS);
    os_thread_prefer_promptness();
    close_inherited(tracer->socket);

    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    sigaddset(&signals, SIGTERM);
    tracer->signals = signalfd(-1, &signals, SFD_NONBLOCK);
    struct rlimit files = {0};
    getrlimit(RLIMIT_NOFILE, &files);
    tracer->family.descriptor_limit = (int)MIN(files.rlim_cur, INT_MAX) - SPARE_DESCRIPTORS;
}

/* Of any thread, if `tid` is 0. */
static bool serve_stop(struct tracer *tracer, uint32_t tid)
{
    struct tracee_stop stop;
    if (!tracee_poll(tid, &stop))
        return false;
    stops_handle(&tracer->family, &stop);
    return true;
}

static void serve_hot(struct tracer *tracer)
{
    const struct roster *hot = &tracer->family.hot;
    for (size_t i = hot->entries.count; i-- > 0;) {
        if (i < hot->entries.count)
            serve_stop(tracer, (uint32_t)hot->entries.items[i].number);
    }
}

static void sweep(struct tracer *tracer)
{
    int served_count = 0;
    while (served_count < STOPS_IN_A_ROW && serve_stop(tracer, 0))
        served_count++;
    tracer->may_have_stops = served_count == STOPS_IN_A_ROW;
    size_t thread_count = tracer->family.threads.entries.count;
    if (!tracer->may_have_stops && thread_count > FEW_THREADS)
        tracer->sweep_due_ns = os_clock_monotonic_ns() +
                               thread_count * (served_count ? FRUITFUL_REST_NS : FRUITLESS_REST_NS);
}

static void take_signals(struct tracer *tracer)
{
    struct signalfd_siginfo signals[SIGNAL_BATCH];
    ssize_t size_bytes = read(tracer->signals, signals, sizeof signals);
    for (ssize_t i = 0; i < size_bytes / (ssize_t)sizeof *signals; i++) {
        tracer->must_leave |= signals[i].ssi_signo == SIGTERM;
        if (signals[i].ssi_signo == SIGCHLD)
            serve_stop(tracer, signals[i].ssi_pid);
    }
    tracer->may_have_stops = true;
    if (os_clock_monotonic_ns() < tracer->sweep_due_ns)
        serve_hot(tracer);
}

/* Interrupts the repaired calls whose time is up, and gives the next such moment. */
static uint64_t end_late_calls(struct tracer *tracer, uint64_t now_ns)
{
    uint64_t next_ns = UINT64_MAX;
    VEC_EACH(entry, &tracer->family.hot.entries) {
        struct traced_thread *thread = entry->object;
        uint64_t deadline_ns = call_repair_deadline_ns(&thread->repair);
        if (deadline_ns > now_ns)
            next_ns = MIN(next_ns, deadline_ns);
        else if (!thread->is_awaited)
            thread->is_awaited = tracee_interrupt(thread->tid);
    }
    return next_ns;
}

/* Waits for stops until `until_ns` at most, and serves them. */
static void serve(struct tracer *tracer, uint64_t until_ns)
{
    uint64_t now_ns = os_clock_monotonic_ns(), deadline_ns = end_late_calls(tracer, now_ns);
    until_ns = MIN(until_ns, deadline_ns);
    if (tracer->may_have_stops)
        until_ns = MIN(until_ns, tracer->sweep_due_ns);
    uint64_t wait_ns = until_ns > now_ns ? until_ns - now_ns : 0;
    struct pollfd ready[] = {{.fd = tracer->signals, .events = POLLIN},
                             {.fd = tracer->must_leave ? -1 : tracer->socket, .events = POLLIN}};
    ppoll(ready, COUNT_OF(ready),
          &(struct timespec){(time_t)(wait_ns / NS_PER_S), (long)(wait_ns % NS_PER_S)}, NULL);
    tracer->must_leave |= ready[1].revents != 0;
    if (ready[0].revents)
        take_signals(tracer);
    if (tracer->may_have_stops && os_clock_monotonic_ns() >= tracer->sweep_due_ns)
        sweep(tracer);
}

static void sample(struct tracer *tracer)
{
    while (!tracer->must_leave) {
        serve(tracer, tracer->looks.due_ns);
        if (os_clock_monotonic_ns() >= tracer->looks.due_ns)
            looks_run_round(&tracer->looks);
        bool is_filling = event_queue_is_filling(tracer->family.queue);
        if (is_filling && !tracer->has_told_of_filling)
            say(tracer, (struct tracer_message){.kind = TRACER_QUEUE_FILLS});
        tracer->has_told_of_filling = is_filling;
    }
}

static void finish(struct tracer *tracer)
{
    for (size_t i = tracer->family.threads.entries.count; i-- > 0;) {
        struct traced_thread *thread = tracer->family.threads.entries.items[i].object;
        family_refresh(&tracer->family, thread);
        if (thread->is_seized || proc_thread_is_alive(thread->tid))
            family_account(&tracer->family, thread, true);
        else
            family_end(&tracer->family, thread);
    }
    event_queue_tell_losses(tracer->family.queue, os_clock_monotonic_ns());
    tracer->family.is_leaving = true;
    say(tracer, (struct tracer_message){.kind = TRACER_FINISHED, .cpu_ns = machine_own_cpu_ns()});
}

static bool is_needed(const struct tracer *tracer, bool is_patient)
{
    VEC_EACH(entry, &tracer->family.hot.entries) {
        const struct traced_thread *thread = entry->object;
        if (call_repair_is_indispensable(&thread->repair) || (is_patient && thread->is_awaited))
            return true;
    }
    return false;
}

static void part(struct tracer *tracer)
{
    for (uint64_t start_ns = os_clock_monotonic_ns();;) {
        sweep(tracer);
        uint64_t now_ns = os_clock_monotonic_ns();
        bool is_patient = now_ns - start_ns < PARTING_PATIENCE_NS;
        if (!is_needed(tracer, is_patient) && !(is_patient && tracer->may_have_stops))
            return;
        serve(tracer, now_ns + PARTING_STEP_NS);
    }
}

void tracer_run(const struct tracer_plan *plan)
{
    struct tracer tracer = {
        .family = {plan->queue, plan->period_ns, .tells_states = plan->tells_states},
        .looks.family = &tracer.family,
        .socket = plan->socket,
    };
    become_tracer(&tracer);
    struct tracer_message outcome = {TRACER_REFUSED, .failure = errno};
    if (recv(tracer.socket, &(char){0}, 1, 0) != 1)
        _exit(EXIT_FAILURE);
    if (tracer.signals >= 0)
        outcome = attach_all(&tracer.family, plan);
    say(&tracer, outcome);
    tracer.must_leave = outcome.kind == TRACER_REFUSED;
    sample(&tracer);
    finish(&tracer);
    part(&tracer);
    _exit(EXIT_SUCCESS);
}
