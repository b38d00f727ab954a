#include "capture/attach_checks_linux.h"

#include <errno.h>
#include <inttypes.h>
#include <pwd.h>
#include <stdlib.h>
#include <unistd.h>

#include "capture/live_process.h"
#include "capture/proc_linux.h"

struct access {
    uint32_t pid;
    bool is_granted, is_denied;
};

/* Reading this link takes the same right as sampling. A thread that has ended has none. */
static void try_thread(void *context, uint32_t tid)
{
    struct access *access = context;
    if (access->is_granted)
        return;
    char path[64], start = 0;
    snprintf(path, sizeof path, "/proc/%" PRIu32 "/task/%" PRIu32 "/exe", access->pid, tid);
    access->is_granted = readlink(path, &start, 1) > 0;
    access->is_denied |= !access->is_granted && (errno == EACCES || errno == EPERM);
}

static struct error *explain_denial(const char *process, const struct text *status)
{
    char *rest = NULL;
    const char *ids = proc_field(status, "Uid");
    uid_t real = ids ? (uid_t)strtoul(ids, &rest, 10) : getuid();
    if (real == getuid())
        return error_new(ERROR_DENIED,
                         "%s is set-uid, has capabilities or made itself undumpable, so only root "
                         "may look into it; record with sudo, or run a plain copy of the program",
                         process);
    const struct passwd *owner = getpwuid(real);
    return error_new(ERROR_DENIED,
                     "%s belongs to another user (%s, id %u); record as that user, or with sudo",
                     process, owner ? owner->pw_name : "unnamed", real);
}

struct error *attach_checks_run(uint32_t pid)
{
    CLEANUP(text_release) struct text status = {0}, name = {0}, process = {0};
    if (proc_has_exited(pid))
        return error_new(ERROR_NOT_FOUND,
                         "there is no process %" PRIu32 ", or it has exited; find the id with ps",
                         pid);
    if (!proc_read(&status, "/proc/%" PRIu32 "/status", pid))
        return error_new(ERROR_DENIED,
                         "process %" PRIu32 " is hidden in /proc, so it is most likely another "
                         "user's; record as that user, or with sudo",
                         pid);
    const char *group = proc_field(&status, "Tgid");
    uint32_t owner_pid = group ? (uint32_t)strtoul(group, NULL, 10) : pid;
    if (owner_pid != pid)
        return error_new(ERROR_USAGE,
                         "%" PRIu32 " is a thread; record its process with --pid %" PRIu32
                         ", and then report with --filter thread=%" PRIu32,
                         pid, owner_pid, pid);
    if (pid == (uint32_t)getpid())
        return error_new(ERROR_USAGE, "%" PRIu32 " is this hotspur; name another process", pid);

    struct access access = {.pid = pid};
    proc_each_thread(pid, try_thread, &access);
    if (access.is_granted || !access.is_denied)
        return NULL;
    live_process_thread_name(pid, pid, &name);
    text_printf(&process, "process %" PRIu32 " (%s)", pid, text_string(&name));
    return explain_denial(text_string(&process), &status);
}
