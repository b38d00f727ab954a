#include "capture/ptrace/attach_linux.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/os_file_linux.h"
#include "capture/proc_linux.h"
#include "capture/ptrace/program_linux.h"
#include "capture/ptrace/visits_linux.h"

struct attach {
    struct family *family;
    struct tracer_message outcome;
    bool has_found_more;
};

/* Opening a thread's memory takes the same right as tracing it. */
static int check_right_to_visit(uint32_t tid)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%" PRIu32 "/mem", tid);
    CLEANUP(os_descriptor_cleanup) int memory = open(path, O_RDONLY | O_CLOEXEC);
    return proc_tracer(tid) || (memory < 0 && errno == EACCES) ? EPERM : 0;
}

static void attach_thread(void *context, uint32_t tid)
{
    struct attach *attach = context;
    struct family *family = attach->family;
    uint32_t pid = attach->outcome.pid;
    if (attach->outcome.failure || roster_find(&family->threads, tid))
        return;
    const struct traced_process *process = roster_find(&family->processes, pid);
    bool is_visited =
        process ? process->is_visited : program_classify(tid, &family->programs) == PROGRAM_TRACING;
    int failure = is_visited ? check_right_to_visit(tid) : tracee_seize(tid, true);
    if (!failure) {
        struct traced_thread *thread = family_add_found(family, pid, tid);
        thread->is_seized = !is_visited;
        if (is_visited)
            visits_begin(family, thread);
        attach->has_found_more |= !is_visited;
    } else if (proc_tracer(tid) != (uint32_t)getpid() && proc_thread_is_alive(tid)) {
        /* One that we trace already was born to a seized thread, and comes with its first stop. */
        attach->outcome = (struct tracer_message){TRACER_REFUSED, failure, pid, .tid = tid};
    }
}

struct tracer_message attach_all(struct family *family, const struct tracer_plan *plan)
{
    struct attach attach = {family, {.kind = TRACER_ATTACHED}, .has_found_more = true};
    if (plan->command_pid) {
        int failure = tracee_seize(plan->command_pid, true);
        if (failure)
            return (struct tracer_message){TRACER_REFUSED, failure, .tid = plan->command_pid};
        family_hold(family, plan->command_pid);
    }
    /* A thread can be born unseen only to one that was not seized yet. */
    while (attach.has_found_more && !attach.outcome.failure) {
        attach.has_found_more = false;
        for (size_t i = 0; i < plan->pid_count && !attach.outcome.failure; i++) {
            attach.outcome.pid = plan->pids[i];
            proc_each_thread(plan->pids[i], attach_thread, &attach);
        }
    }
    return attach.outcome;
}
