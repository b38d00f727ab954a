#include "capture/ptrace/guards_linux.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/os_clock.h"
#include "base/units.h"
#include "capture/proc_linux.h"

enum {
    /* For each thread and renewal. It keeps the cost to a thread that makes many calls near 1%. */
    CALL_STOP_LIMIT = 64,
    /* The kernel offers a signal to threads in the order of their birth. */
    THREAD_LIMIT = 48,
};
#define RENEW_EVERY_NS (100 * NS_PER_MS)
#define GUARDED_NS (10 * NS_PER_S)

void guards_expect(struct family *family, struct traced_thread *thread, int signal)
{
    struct traced_process *process = thread->process;
    uint64_t now_ns = os_clock_monotonic_ns();
    if (process->thread_count == 1 || process->is_visited ||
        now_ns < process->asked_ns + RENEW_EVERY_NS)
        return;
    process->asked_ns = now_ns;
    bool has_handler = false;
    if (!tracee_find_handler(thread->tid, signal, &has_handler) || has_handler)
        return;
    if (process->guarded_until_ns < now_ns)
        family->guards_due_ns = 0;
    family->guarded_until_ns = process->guarded_until_ns = now_ns + GUARDED_NS;
    guards_renew(family, now_ns);
}

static bool is_in_fragile_call(const struct traced_thread *thread)
{
    CLEANUP(text_release) struct text call = {0};
    char *end = NULL;
    proc_read(&call, "/proc/%" PRIu32 "/syscall", thread->tid);
    uint64_t number = strtoull(text_string(&call), &end, 10);
    return end != text_string(&call) && system_call_is_fragile(number);
}

static void guard(struct family *family, struct traced_thread *thread)
{
    if (call_repair_is_watching(&thread->repair)) {
        thread->repair.watched_count = CALL_STOP_LIMIT;
        return;
    }
    if (thread->is_awaited || thread->is_group_stopped || !is_in_fragile_call(thread))
        return;
    thread->repair.watched_count = CALL_STOP_LIMIT;
    thread->is_awaited = tracee_interrupt(thread->tid);
    family_warm(family, thread, 0);
}

void guards_renew(struct family *family, uint64_t now_ns)
{
    if (now_ns > family->guarded_until_ns || now_ns < family->guards_due_ns)
        return;
    family->guards_due_ns = now_ns + RENEW_EVERY_NS;
    size_t count = 0;
    VEC_EACH(entry, &family->threads.entries) {
        struct traced_thread *thread = entry->object;
        if (thread->process->guarded_until_ns >= now_ns && count++ < THREAD_LIMIT)
            guard(family, thread);
    }
}
