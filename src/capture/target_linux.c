#include "capture/target_linux.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/os_clock.h"
#include "base/os_file.h"
#include "base/units.h"
#include "base/vec.h"
#include "capture/attach_checks_linux.h"
#include "capture/proc_linux.h"

enum {
    STATUS_SIGNAL_BASE = 128,
    WAIT_STEP_MS = 100,
};
#define IGNORED_INTERRUPT_GRACE_NS NS_PER_S
#define REPEATED_INTERRUPT_NS (3 * NS_PER_S)
#define LOOK_FOR_EXITS_EVERY_NS (20 * NS_PER_MS)

struct target {
    const char *command;
    pid_t pid;
    /* From us, a pid admits that tracer and is echoed, and 0 starts the command. An errno back says
     * that it failed. */
    int gate;
    int signals;
    sigset_t previous_mask;
    bool is_running;
    unsigned interrupt_count;
    uint64_t interrupted_ns;
    VEC(uint32_t) attached_pids;
    uint64_t looked_ns;
};

static bool wait_at_gate(int gate)
{
    uint32_t tracer_pid = 0;
    while (recv(gate, &tracer_pid, sizeof tracer_pid, MSG_WAITALL) == sizeof tracer_pid) {
        if (!tracer_pid)
            return true;
        prctl(PR_SET_PTRACER, (unsigned long)tracer_pid); /* Needed, and known, only under Yama. */
        send(gate, &tracer_pid, sizeof tracer_pid, MSG_NOSIGNAL);
    }
    return false;
}

static void run_child(int gate, char *const *argv, char *const *settings)
{
    while (settings && *settings)
        putenv(*settings++);
    if (wait_at_gate(gate)) {
        execvp(argv[0], argv);
        int failure = errno;
        send(gate, &failure, sizeof failure, MSG_NOSIGNAL);
    }
    _exit(TARGET_NOT_FOUND);
}

/* After the fork, so that the command inherits the signals and limits that we were given. */
static struct error *prepare_recorder(struct target *target)
{
    static const int watched_signals[] = {SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGHUP};
    sigset_t watched;
    sigemptyset(&watched);
    for (size_t i = 0; i < COUNT_OF(watched_signals); i++)
        sigaddset(&watched, watched_signals[i]);
    sigprocmask(SIG_BLOCK, &watched, NULL);
    signal(SIGCHLD, SIG_DFL); /* If it were ignored, the exit status would be thrown away. */
    signal(SIGPIPE, SIG_IGN);

    struct rlimit files; /* Every module stays open. */
    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
    }
    target->signals = signalfd(-1, &watched, SFD_NONBLOCK | SFD_CLOEXEC);
    return target->signals < 0 ? error_from_errno(errno, "cannot watch for signals") : NULL;
}

struct error *target_create(char *const *argv, char *const *settings, struct target **out)
{
    int gates[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, gates) != 0)
        return error_from_errno(errno, "cannot start %s", argv[0]);
    CLEANUP(target_cleanup) struct target *target = MEMORY_NEW(struct target);
    *target = (struct target){.command = argv[0], .gate = gates[0], .signals = -1, .pid = fork()};
    int failure = errno;
    if (target->pid == 0) {
        close(gates[0]);
        run_child(gates[1], argv, settings);
    }
    close(gates[1]);
    sigprocmask(SIG_BLOCK, NULL, &target->previous_mask);
    if (target->pid < 0)
        return error_from_errno(failure, "cannot start a process (see ulimit -u)");
    TRY(prepare_recorder(target));
    *out = TAKE(target);
    return NULL;
}

struct error *target_attach(const uint32_t *pids, size_t count, size_t needed_count,
                            struct target **out)
{
    CLEANUP(target_cleanup) struct target *target = MEMORY_NEW(struct target);
    *target = (struct target){.gate = -1, .signals = -1};
    sigprocmask(SIG_BLOCK, NULL, &target->previous_mask);
    for (size_t i = 0; i < count; i++) {
        CLEANUP(error_cleanup) struct error *refusal = attach_checks_run(pids[i]);
        if (!refusal)
            VEC_PUSH(&target->attached_pids, pids[i]);
        else if (i < needed_count)
            return TAKE(refusal);
    }
    TRY(prepare_recorder(target));
    *out = TAKE(target);
    return NULL;
}

void target_destroy(struct target *target)
{
    if (!target)
        return;
    if (target->gate >= 0)
        close(target->gate);
    vec_release(&target->attached_pids);
    if (target->pid > 0 && !target->is_running)
        waitpid(target->pid, NULL, 0);
    if (target->signals >= 0) {
        /* Requests that came after the target's exit have nothing left to end. */
        struct signalfd_siginfo ignored;
        while (read(target->signals, &ignored, sizeof ignored) > 0) {
        }
        close(target->signals);
    }
    sigprocmask(SIG_SETMASK, &target->previous_mask, NULL);
    free(target);
}

uint32_t target_pid(const struct target *target)
{
    return (uint32_t)target->pid;
}

const uint32_t *target_attached_pids(const struct target *target, size_t *count_out)
{
    *count_out = target->attached_pids.count;
    return target->attached_pids.items;
}

int target_descriptor(const struct target *target)
{
    return target->signals;
}

void target_admit_tracer(const struct target *target, uint32_t tracer_pid)
{
    if (target->pid && send(target->gate, &tracer_pid, sizeof tracer_pid, MSG_NOSIGNAL) > 0)
        recv(target->gate, &tracer_pid, sizeof tracer_pid, MSG_WAITALL);
}

static struct error *explain_exec_failure(const char *command, int failure, int *status_out)
{
    struct os_file_info file = {0};
    bool exists = os_file_info(command, &file), is_path = strchr(command, '/') != NULL;
    bool is_missing = failure == ENOENT || failure == ENOTDIR;
    /* A search of PATH reports a folder in it that we may not enter, not the missing command. */
    if (failure == EACCES && !is_path) {
        CLEANUP(text_release) struct text found = {0};
        is_missing = !target_find_program(command, &found);
    }
    *status_out = is_missing ? TARGET_NOT_FOUND : TARGET_NOT_EXECUTABLE;

    if (is_missing && is_path && exists)
        return error_new(ERROR_NOT_FOUND,
                         "cannot run %s: its interpreter or loader was not found; "
                         "check its first line, or run 'file' on it",
                         command);
    if (is_missing && exists && file.is_regular)
        return error_new(ERROR_NOT_FOUND, "%s: command not found in PATH; did you mean ./%s?",
                         command, command);
    if (is_missing)
        return error_new(ERROR_NOT_FOUND, "%s: command not found; check the name%s", command,
                         is_path ? "" : " and PATH, or give a path");
    if (failure == EACCES)
        return error_new(ERROR_DENIED, "cannot run %s: permission denied; %s", command,
                         file.is_folder ? "it is a folder, so name a program in it"
                                        : "it is not executable (try chmod +x)");
    return error_from_errno(failure, "cannot run %s", command);
}

bool target_find_program(const char *command, struct text *path_out)
{
    const char *folders = strchr(command, '/') ? "" : getenv("PATH");
    for (const char *folder = folders ? folders : "/bin:/usr/bin";;) {
        int length = (int)strcspn(folder, ":");
        text_set_length(path_out, 0);
        text_printf(path_out, "%.*s%s%s", length, folder, length ? "/" : "", command);
        struct os_file_info file;
        if (os_file_info(text_string(path_out), &file) && file.is_regular)
            return true;
        if (!folder[length])
            return false;
        folder += length + 1;
    }
}

struct error *target_start(struct target *target, int *status_out)
{
    if (!target->pid)
        return NULL;
    int failure = 0;
    send(target->gate, &(uint32_t){0}, sizeof(uint32_t), MSG_NOSIGNAL);
    if (recv(target->gate, &failure, sizeof failure, MSG_WAITALL) == sizeof failure)
        return explain_exec_failure(target->command, failure, status_out);
    target->is_running = true;
    return NULL;
}

static void pass_on(struct target *target, const struct signalfd_siginfo *request)
{
    int number = (int)request->ssi_signo;
    /* The terminal's signals reach its whole foreground group, and with it the target. */
    bool has_arrived =
        request->ssi_code == SI_KERNEL && number != SIGHUP && getpgid(target->pid) == getpgrp();
    if (number == SIGINT) {
        uint64_t now_ns = os_clock_monotonic_ns(), since_ns = now_ns - target->interrupted_ns;
        /* timeout(1) and its like signal us and then our group: that is one request. */
        if (since_ns < WAIT_STEP_MS * NS_PER_MS)
            return;
        target->interrupt_count =
            since_ns < REPEATED_INTERRUPT_NS ? target->interrupt_count + 1 : 1;
        target->interrupted_ns = now_ns;
        if (target->interrupt_count > 1) {
            kill(target->pid, target->interrupt_count == 2 ? SIGTERM : SIGKILL);
            return;
        }
    }
    if (!has_arrived)
        kill(target->pid, number);
}

static void end_if_interrupt_was_ignored(struct target *target)
{
    if (target->interrupt_count != 1 ||
        os_clock_monotonic_ns() - target->interrupted_ns < IGNORED_INTERRUPT_GRACE_NS)
        return;
    if (proc_ignores_signal(target_pid(target), SIGINT)) {
        kill(target->pid, SIGTERM);
        target->interrupt_count++;
    } else if (os_clock_monotonic_ns() - target->interrupted_ns > REPEATED_INTERRUPT_NS) {
        target->interrupt_count = 0;
    }
}

static uint64_t timeval_ns(struct timeval time)
{
    return (uint64_t)time.tv_sec * NS_PER_S + (uint64_t)time.tv_usec * NS_PER_US;
}

static bool have_attached_ended(struct target *target)
{
    uint64_t now_ns = os_clock_monotonic_ns();
    if (!target->attached_pids.count || now_ns - target->looked_ns < LOOK_FOR_EXITS_EVERY_NS)
        return false;
    target->looked_ns = now_ns;
    uint32_t *pids = target->attached_pids.items;
    while (target->attached_pids.count && proc_has_exited(pids[target->attached_pids.count - 1]))
        target->attached_pids.count--;
    return target->attached_pids.count == 0;
}

static bool poll_attached(struct target *target, bool has_news, struct target_exit *out)
{
    struct signalfd_siginfo request;
    bool is_requested = false;
    while (has_news && read(target->signals, &request, sizeof request) == sizeof request)
        is_requested |= request.ssi_signo != SIGCHLD;
    *out = (struct target_exit){0};
    return is_requested || have_attached_ended(target);
}

bool target_poll(struct target *target, bool has_news, struct target_exit *out)
{
    if (!target->pid)
        return poll_attached(target, has_news, out);
    struct signalfd_siginfo request;
    bool child_changed = false;
    while (has_news && read(target->signals, &request, sizeof request) == sizeof request) {
        if (request.ssi_signo == SIGCHLD)
            child_changed = true;
        else
            pass_on(target, &request);
    }
    end_if_interrupt_was_ignored(target);

    int status = 0;
    struct rusage usage;
    if (!child_changed || wait4(target->pid, &status, WNOHANG, &usage) != target->pid)
        return false;
    *out = (struct target_exit){
        .status = WIFEXITED(status) ? WEXITSTATUS(status) : STATUS_SIGNAL_BASE + WTERMSIG(status),
        .user_ns = timeval_ns(usage.ru_utime),
        .system_ns = timeval_ns(usage.ru_stime),
    };
    return true;
}

bool target_wait(struct target *target, uint64_t deadline_ns, struct target_exit *out)
{
    while (!target_poll(target, true, out)) {
        if (os_clock_monotonic_ns() > deadline_ns)
            return false;
        poll(&(struct pollfd){.fd = target->signals, .events = POLLIN}, 1, WAIT_STEP_MS);
    }
    return true;
}

void target_end(struct target *target, const uint32_t *pids, size_t count, struct target_exit *out)
{
    kill(target->pid, SIGTERM);
    for (size_t i = 0; i < count; i++) {
        if (pids[i] != target_pid(target))
            kill((pid_t)pids[i], SIGTERM);
    }
    if (!target_wait(target, os_clock_monotonic_ns() + TARGET_GRACE_NS, out)) {
        kill(target->pid, SIGKILL);
        target_wait(target, UINT64_MAX, out);
    }
    if (out->status == STATUS_SIGNAL_BASE + SIGTERM || out->status == STATUS_SIGNAL_BASE + SIGKILL)
        out->status = 0;
}
