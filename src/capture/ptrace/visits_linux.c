#include "capture/ptrace/visits_linux.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "base/units.h"
#include "capture/proc_linux.h"

/* A process and its new child are left alone for this long, as one may be about to trace the other.
 */
#define SPARED_NS (30 * NS_PER_MS)

enum {
    /* Of a process with more threads, only the first and those that run are asked for children. */
    FEW_THREADS = 32
};

void visits_begin(struct family *family, struct traced_thread *thread)
{
    family->has_visits = thread->process->is_visited = true;
    family_note(family, thread,
                "may use ptrace itself, so it was not traced between samples, and the time of its "
                "short threads and children is in [unsampled]; --collector perf has no such limit");
}

static void search_children(struct family *family, struct traced_thread *parent)
{
    CLEANUP(text_release) struct text children = {0};
    proc_read(&children, "/proc/%" PRIu32 "/task/%" PRIu32 "/children", parent->process->pid,
              parent->tid);
    char *at = (char *)text_string(&children);
    for (uint32_t pid = 0; (pid = (uint32_t)strtoul(at, &at, 10));) {
        if (roster_find(&family->processes, pid) || !proc_thread_is_alive(pid))
            continue;
        struct traced_thread *child = family_add_born(family, pid, pid, parent);
        child->process->is_visited = true;
        child->process->spared_until_ns = parent->process->spared_until_ns =
            child->looked_ns + SPARED_NS;
    }
}

struct search {
    struct family *family;
    struct traced_thread *known;
};

static void find_thread(void *context, uint32_t tid)
{
    const struct search *search = context;
    if (!roster_find(&search->family->threads, tid) && proc_thread_is_alive(tid))
        family_add_born(search->family, search->known->process->pid, tid, search->known);
}

void visits_search(struct family *family)
{
    CLEANUP(id_map_release) struct id_map searched_pids = {0};
    for (size_t i = family->threads.entries.count; i-- > 0;) {
        struct traced_thread *thread = family->threads.entries.items[i].object;
        const struct traced_process *process = thread->process;
        if (!process->is_visited)
            continue;
        if (!id_map_get(&searched_pids, process->pid)) {
            id_map_intern(&searched_pids, process->pid);
            proc_each_thread(process->pid, find_thread, &(struct search){family, thread});
        }
        if (process->thread_count <= FEW_THREADS || thread->tid == process->pid)
            search_children(family, thread);
    }
}

bool visits_seize(struct family *family, struct traced_thread *thread)
{
    search_children(family, thread);
    if (thread->looked_ns < thread->process->spared_until_ns)
        return false;
    int failure = tracee_seize(thread->tid, false);
    if (failure == EPERM && proc_thread_is_alive(thread->tid))
        family_note(family, thread,
                    "was traced by another process or could not be traced, so its time is in "
                    "[unsampled]; --collector perf has no such limit");
    thread->is_seized = !failure;
    return !failure;
}
