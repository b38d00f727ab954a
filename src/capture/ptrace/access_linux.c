#include "capture/ptrace/access_linux.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "capture/live_process.h"
#include "capture/proc_linux.h"
#include "capture/ptrace/tracee_linux.h"

/* Values of kernel.yama.ptrace_scope. */
enum {
    YAMA_DESCENDANTS_ONLY = 1,
    YAMA_ADMINISTRATOR_ONLY = 2,
    YAMA_NOBODY = 3,
};

int ptrace_access_probe(void)
{
    pid_t child = fork();
    if (child == 0) {
        pause();
        _exit(0);
    }
    if (child < 0)
        return errno;
    int failure = tracee_seize((uint32_t)child, true);
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    return failure;
}

static struct error *explain_other_tracer(uint32_t tracer, uint32_t pid)
{
    CLEANUP(text_release) struct text name = {0}, subject = {0};
    live_process_thread_name(tracer, tracer, &name);
    if (pid)
        text_printf(&subject, "process %" PRIu32, pid);
    return error_new(ERROR_DENIED,
                     "%s is already traced by %s (process %" PRIu32 "), and can have one tracer "
                     "only; detach that one first, or use --collector perf",
                     pid ? text_string(&subject) : "the command",
                     name.length ? text_string(&name) : "another", tracer);
}

static struct error *explain_yama(int64_t scope)
{
    if (scope >= YAMA_NOBODY)
        return error_new(ERROR_DENIED,
                         "ptrace is refused, because kernel.yama.ptrace_scope is 3, which lasts "
                         "until a reboot; set it to 1 in /etc/sysctl.d and reboot");
    return error_new(
        ERROR_DENIED,
        "ptrace is refused%s, because kernel.yama.ptrace_scope is %" PRId64
        "; allow it with 'sudo sysctl kernel.yama.ptrace_scope=%" PRId64
        "' (in a container, start it with '--cap-add SYS_PTRACE'), or %s",
        scope == YAMA_DESCENDANTS_ONLY ? " for running processes" : "", scope, scope - 1,
        scope == YAMA_DESCENDANTS_ONLY ? "let hotspur start the program" : "record with sudo");
}

struct error *ptrace_access_explain(int failure, uint32_t pid, uint32_t tid)
{
    uint32_t tracer = tid ? proc_tracer(tid) : 0;
    if (tracer)
        return explain_other_tracer(tracer, pid);
    bool is_denied = failure == EPERM || failure == EACCES;
    int64_t scope = proc_kernel_setting("yama/ptrace_scope", 0);
    if (is_denied && scope >= (pid ? YAMA_DESCENDANTS_ONLY : YAMA_ADMINISTRATOR_ONLY))
        return explain_yama(scope);
    if (is_denied && pid && ptrace_access_probe() == 0)
        return error_new(ERROR_DENIED,
                         "process %" PRIu32
                         " may not be traced by this user: it is someone else's, "
                         "set-uid, or guarded by SELinux or AppArmor; record with sudo, and in a "
                         "container add '--cap-add SYS_PTRACE'",
                         pid);
    if ((is_denied || failure == ENOSYS) && proc_has_seccomp_filter())
        return error_new(ERROR_DENIED,
                         "ptrace is refused (%s), most likely by this process's seccomp filter; "
                         "start a container with '--cap-add SYS_PTRACE' or '--security-opt "
                         "seccomp=unconfined', and give a systemd unit SystemCallFilter=@debug",
                         strerror(failure));
    if (is_denied)
        return error_new(ERROR_DENIED,
                         "ptrace is refused (%s), most likely by SELinux or AppArmor; try 'sudo "
                         "setsebool deny_ptrace off', or add a ptrace rule to the profile",
                         strerror(failure));
    if (failure == EIO || failure == ENOSYS || failure == EINVAL)
        return error_new(ERROR_UNSUPPORTED,
                         "ptrace does not work here (%s); it needs PTRACE_SEIZE, which emulators "
                         "such as qemu-user lack, so record on an x86-64 kernel",
                         strerror(failure));
    return error_from_errno(failure, "cannot trace with ptrace");
}
