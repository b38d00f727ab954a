#include "capture/ptrace/collector_linux.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/os_clock.h"
#include "base/os_file_linux.h"
#include "base/os_thread.h"
#include "base/units.h"
#include "capture/ptrace/access_linux.h"
#include "capture/ptrace/stops_linux.h"
#include "capture/ptrace/tracer_linux.h"
#include "capture/target_linux.h"
#include "capture/waits/wait_watch_linux.h"

#define QUEUE_BYTES_PER_CPU (2 * MIB)
#define SMALLEST_QUEUE_BYTES (4 * MIB)
#define LARGEST_QUEUE_BYTES (64 * MIB)
#define DRAIN_EVERY_NS (20 * NS_PER_MS)

enum {
    FINISH_PATIENCE_MS = 20000,
    /* The tracer may have to stay for a call that it is completing, and then leaves by itself. */
    EXIT_PATIENCE_MS = 1000,
};

struct ptrace_collector {
    struct collector collector; /* First, so that its address is ours. */
    struct event_queue *queue;
    pid_t tracer; /* 0 once it has been reaped. */
    int socket, target_descriptor;
    bool is_finished;
    uint64_t delivered_ns;
    struct wait_watch *waits; /* NULL without the threading analysis. */
};

/* False if nothing comes in time, or the tracer has ended. */
static bool listen_to_tracer(struct ptrace_collector *ptrace, int timeout_ms,
                             struct tracer_message *out)
{
    if (!ptrace->tracer ||
        poll(&(struct pollfd){.fd = ptrace->socket, .events = POLLIN}, 1, timeout_ms) <= 0)
        return false;
    if (recv(ptrace->socket, out, sizeof *out, 0) != sizeof *out) {
        waitpid(ptrace->tracer, NULL, 0);
        ptrace->tracer = 0;
        return false;
    }
    if (out->kind == TRACER_FINISHED) {
        ptrace->is_finished = true;
        ptrace->collector.helper_cpu_ns = out->cpu_ns;
    }
    return true;
}

static void ptrace_start(struct collector *collector)
{
    ((struct ptrace_collector *)collector)->delivered_ns = os_clock_monotonic_ns();
}

static bool ptrace_wait(struct collector *collector, uint64_t timeout_ns)
{
    struct ptrace_collector *ptrace = (struct ptrace_collector *)collector;
    struct pollfd ready[] = {{.fd = ptrace->target_descriptor, .events = POLLIN},
                             {.fd = ptrace->tracer ? ptrace->socket : -1, .events = POLLIN}};
    poll(ready, COUNT_OF(ready),
         event_queue_is_filling(ptrace->queue) ? 0 : (int)MAX(timeout_ns / NS_PER_MS, 1));
    struct tracer_message message;
    if (ready[1].revents)
        listen_to_tracer(ptrace, 0, &message);
    return ready[0].revents;
}

static void ptrace_drain(struct collector *collector, uint64_t until_ns,
                         const struct capture_sink *sink)
{
    struct ptrace_collector *ptrace = (struct ptrace_collector *)collector;
    struct capture_sink watched = wait_watch_sink(ptrace->waits, sink);
    event_queue_drain(ptrace->queue, ptrace->delivered_ns, until_ns, &watched);
    wait_watch_look(ptrace->waits, until_ns, sink);
    collector->drain_every_ns = wait_watch_pace_ns(ptrace->waits, DRAIN_EVERY_NS);
    ptrace->delivered_ns = MAX(ptrace->delivered_ns, until_ns);
}

static void ptrace_finish(struct collector *collector, const struct capture_sink *sink)
{
    struct ptrace_collector *ptrace = (struct ptrace_collector *)collector;
    bool was_cut_short = ptrace->is_finished || !ptrace->tracer;
    struct tracer_message message;
    shutdown(ptrace->socket, SHUT_WR);
    do
        ptrace_drain(collector, os_clock_monotonic_ns(), sink);
    while (!ptrace->is_finished && listen_to_tracer(ptrace, FINISH_PATIENCE_MS, &message));
    if (was_cut_short || !ptrace->is_finished)
        capture_emit(sink, &(struct capture_event){
                               .kind = CAPTURE_NOTE,
                               .time_ns = ptrace->delivered_ns,
                               .name = "the process hotspur-tracer was ended or stopped, and "
                                       "nothing was sampled from then on; signal hotspur instead"});
}

static void ptrace_destroy(struct collector *collector)
{
    struct ptrace_collector *ptrace = (struct ptrace_collector *)collector;
    struct tracer_message message;
    shutdown(ptrace->socket, SHUT_WR);
    while (listen_to_tracer(ptrace, EXIT_PATIENCE_MS, &message)) {
    }
    os_descriptor_cleanup(&ptrace->socket);
    event_queue_destroy(ptrace->queue);
    wait_watch_destroy(ptrace->waits);
    free(ptrace);
}

static struct error *start_tracer(struct ptrace_collector *ptrace, struct target *target,
                                  const struct collector_options *options)
{
    uint64_t queue_bytes = MAX(os_thread_cpu_count() * QUEUE_BYTES_PER_CPU, SMALLEST_QUEUE_BYTES);
    TRY(event_queue_create(MIN(queue_bytes, LARGEST_QUEUE_BYTES), &ptrace->queue));
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return error_from_errno(errno, "cannot start the tracer");
    ptrace->socket = ends[0];
    struct tracer_plan plan = {.queue = ptrace->queue,
                               .period_ns = ptrace->collector.period_ns,
                               .tells_states = options->analyses & ANALYSIS_THREADING,
                               .command_pid = target_pid(target),
                               .socket = ends[1]};
    plan.pids = target_attached_pids(target, &plan.pid_count);
    pid_t tracer = fork();
    int failure = errno;
    if (tracer == 0)
        tracer_run(&plan);
    close(ends[1]);
    if (tracer < 0)
        return error_from_errno(failure, "cannot start the tracer (see ulimit -u)");
    ptrace->tracer = tracer;
    target_admit_tracer(target, (uint32_t)tracer);
    send(ptrace->socket, "", 1, MSG_NOSIGNAL);

    /* A seccomp filter may answer a call with death. */
    struct tracer_message outcome = {TRACER_REFUSED, .failure = EPERM};
    listen_to_tracer(ptrace, -1, &outcome);
    return outcome.kind == TRACER_ATTACHED
               ? NULL
               : ptrace_access_explain(outcome.failure, outcome.pid, outcome.tid);
}

struct error *ptrace_collector_open(struct target *target, const struct collector_options *options,
                                    struct collector **out)
{
    uint32_t frequency_hz =
        options->frequency_hz ? options->frequency_hz : PTRACE_DEFAULT_FREQUENCY_HZ;
    struct ptrace_collector *ptrace = MEMORY_NEW(struct ptrace_collector);
    *ptrace = (struct ptrace_collector){
        .collector = {.name = "ptrace",
                      .frequency_hz = frequency_hz,
                      .period_ns = NS_PER_S / frequency_hz,
                      .drain_every_ns = DRAIN_EVERY_NS,
                      .stack_copy_bytes = STOPS_STACK_COPY_BYTES,
                      .has_late_mappings = true,
                      .start = ptrace_start,
                      .wait = ptrace_wait,
                      .drain = ptrace_drain,
                      .finish = ptrace_finish,
                      .destroy = ptrace_destroy},
        .socket = -1,
        .target_descriptor = target_descriptor(target),
    };
    if (options->analyses & ANALYSIS_THREADING)
        ptrace->waits = wait_watch_create();
    struct error *error = start_tracer(ptrace, target, options);
    if (error)
        ptrace_destroy(&ptrace->collector);
    else
        *out = &ptrace->collector;
    return error;
}
