#include "capture/ptrace/looks_linux.h"

#include <sched.h>
#include <time.h>

#include "base/hash.h"
#include "base/os_clock.h"
#include "base/units.h"
#include "capture/ptrace/cost.h"
#include "capture/ptrace/guards_linux.h"
#include "capture/ptrace/stops_linux.h"
#include "capture/ptrace/visits_linux.h"

enum {
    HOT_PART = 50,          /* A thread is hot while it runs for this part of the time. */
    COLD_PART = 40,         /* The part of our time that the others may take. */
    IDLE_COLD_PART = 220,   /* And what they take while no time is missing. */
    FREE_COLD_COUNT = 12,   /* So many are looked at in each round anyway, if they are all. */
    FEW_THREADS = 200,      /* With fewer, saving up is not worth the delay. */
    WORTH_HUNTING_PART = 8, /* Of a core, which threads that we have not found must use. */
    DOZING_PERIODS = 5,     /* Between rounds, while none of many threads is hot. */
    SEARCH_PART = 50,
};
#define LONGEST_HEAT_NS NS_PER_S
#define LARGEST_SAVINGS_NS (30 * NS_PER_MS)
#define HUNT_STEP_NS (500 * NS_PER_US)
#define AUDIT_EVERY_NS (20 * NS_PER_MS)
#define AUDIT_REST_PER_THREAD_NS (20 * NS_PER_US) /* The kernel adds up their clocks. */
#define WORTH_HUNTING_NS (5 * NS_PER_MS)
#define SEARCH_EVERY_NS (5 * NS_PER_MS)
/* A thread on another CPU stops within this time, which is shorter than our own waking takes. */
#define SPIN_NS (40 * NS_PER_US)
/* The first thread's end is not reported while others live, and leaves a stop unanswered. */
#define UNANSWERED_NS (50 * NS_PER_MS)
/* Between rounds, for each hot thread: thousands may be queueing for a few CPUs. */
#define REST_PER_THREAD_NS (20 * NS_PER_US)

static void ask_for_sample(struct looks *looks, struct traced_thread *thread)
{
    family_review_maps(looks->family, thread);
    if ((!thread->is_seized && !visits_seize(looks->family, thread)) ||
        !tracee_interrupt(thread->tid))
        return;
    thread->is_awaited = thread->wants_sample = true;
    family_warm(looks->family, thread, 0);
    if (!looks->may_spin || thread->reading.cpu == (uint32_t)sched_getcpu())
        return;
    struct tracee_stop stop;
    for (uint64_t until_ns = os_clock_monotonic_ns() + SPIN_NS;
         os_clock_monotonic_ns() < until_ns;) {
        if (tracee_poll(thread->tid, &stop)) {
            stops_handle(looks->family, &stop);
            return;
        }
    }
    looks->may_spin = false; /* Threads are queueing for CPUs. */
}

static void warm_by_use(struct family *family, struct traced_thread *thread, uint64_t used_ns,
                        uint64_t now_ns)
{
    uint64_t heat_ns = used_ns * HOT_PART;
    if (heat_ns >= now_ns - thread->looked_ns)
        family_warm(family, thread,
                    MIN(MAX(thread->hot_until_ns, now_ns) + heat_ns, now_ns + LONGEST_HEAT_NS));
}

/* Takes a reading. False if it shows the end of the thread or of its program. */
static bool read_state(struct family *family, struct traced_thread *thread,
                       struct thread_reading *reading)
{
    bool is_there = thread_probe_read_state(&thread->probe, reading);
    if (is_there ? reading->state == 'Z' || reading->state == 'X' : !thread->is_seized) {
        family_accept(family, thread, reading);
        family_end(family, thread);
        return false;
    }
    if (!is_there || reading->hides_layout || reading->layout == thread->process->layout)
        return is_there;
    /* Layouts are 0 in the midst of an exec or an exit. A tracee will tell us by a stop, and until
     * then the reading of a first thread may be that of the one that is taking its place. */
    if (thread->process->is_visited && reading->first_stack_vaddr) {
        family_exec(family, thread);
        family_review_maps(family, thread);
    }
    return !thread->process->is_visited && thread->process->thread_count == 1;
}

static void look(struct looks *looks, struct traced_thread *thread, uint64_t now_ns)
{
    struct family *family = looks->family;
    if (thread->process->is_held ||
        (thread->is_awaited && now_ns < thread->looked_ns + UNANSWERED_NS))
        return;
    struct thread_reading reading = thread->reading;
    if (!thread_probe_read_times(&thread->probe, &reading) && !thread->is_awaited) {
        sample_scale_pass(&thread->scale, now_ns, &reading.times);
        thread->looked_ns = now_ns;
        return;
    }
    if (!read_state(family, thread, &reading))
        return;
    bool is_new_turn = reading.turn_count != thread->reading.turn_count;
    warm_by_use(family, thread, reading.times.cpu_ns - thread->heated_cpu_ns, now_ns);
    thread->heated_cpu_ns = reading.times.cpu_ns;
    thread->is_faulting = reading.fault_count != thread->reading.fault_count;
    thread->looked_ns = now_ns;
    family_accept(family, thread, &reading);
    bool is_ours = reading.state == 't' && thread->is_seized && !thread->is_group_stopped;
    if (thread->is_awaited || is_ours)
        return;
    bool is_blocked = reading.state != 'R';
    if (is_blocked != thread->is_blocked || is_new_turn)
        family_set_blocked(family, thread, is_blocked);
    if (is_blocked) {
        sample_scale_pass(&thread->scale, now_ns, &reading.times);
        family_account(family, thread, false);
    } else {
        ask_for_sample(looks, thread);
    }
}

static bool has_cooled(const struct traced_thread *thread, uint64_t now_ns)
{
    return now_ns > thread->hot_until_ns && thread->is_blocked && !thread->is_awaited &&
           thread->repair.phase == REPAIR_IDLE && !thread->repair.has_asked_for_stop;
}

static void look_at_hot(struct looks *looks)
{
    struct family *family = looks->family;
    looks->tids.count = 0;
    VEC_EACH(entry, &family->hot.entries)
        VEC_PUSH(&looks->tids, (uint32_t)entry->number);
    VEC_EACH(tid, &looks->tids) {
        struct traced_thread *thread = roster_find(&family->hot, *tid);
        uint64_t now_ns = os_clock_monotonic_ns();
        if (thread && has_cooled(thread, now_ns))
            roster_remove(&family->hot, *tid);
        else if (thread)
            look(looks, thread, now_ns);
    }
}

/* The CPU time of the larger processes that no look has found, and a constant. */
static uint64_t missing_cpu_ns(const struct family *family)
{
    uint64_t missing_ns = 0;
    VEC_EACH(entry, &family->processes.entries) {
        const struct traced_process *process = entry->object;
        clockid_t clock = 0;
        struct timespec used;
        if (process->thread_count > 1 && clock_getcpuclockid((pid_t)process->pid, &clock) == 0 &&
            clock_gettime(clock, &used) == 0)
            missing_ns +=
                (uint64_t)used.tv_sec * NS_PER_S + (uint64_t)used.tv_nsec - process->seen_cpu_ns;
    }
    return missing_ns;
}

static void audit(struct looks *looks, uint64_t now_ns)
{
    size_t thread_count = looks->family->threads.entries.count;
    uint64_t elapsed_ns = now_ns - looks->audit_ns;
    if (elapsed_ns < MAX(AUDIT_EVERY_NS, thread_count * AUDIT_REST_PER_THREAD_NS) ||
        looks->hunt_count)
        return;
    uint64_t missing_ns = missing_cpu_ns(looks->family);
    int64_t growth_ns = (int64_t)(missing_ns - looks->missing_ns);
    if (looks->audit_ns &&
        growth_ns > (int64_t)MAX(WORTH_HUNTING_NS, elapsed_ns / WORTH_HUNTING_PART))
        looks->hunt_count = thread_count;
    looks->audit_ns = now_ns;
    looks->missing_ns = missing_ns;
}

static void look_at_cold(struct looks *looks, uint64_t elapsed_ns)
{
    struct family *family = looks->family;
    uint64_t start_ns = os_clock_monotonic_ns(), allowed_ns = UINT64_MAX;
    bool are_many = family->threads.entries.count - family->hot.entries.count > FREE_COLD_COUNT;
    if (are_many) {
        looks->savings_ns =
            MIN(looks->savings_ns + (int64_t)(elapsed_ns / COLD_PART), (int64_t)LARGEST_SAVINGS_NS);
        audit(looks, start_ns);
        bool hurries = looks->hunt_count || family->tells_states ||
                       family->threads.entries.count < FEW_THREADS;
        allowed_ns = MIN((uint64_t)MAX(looks->savings_ns, 0),
                         hurries ? MAX(HUNT_STEP_NS, elapsed_ns / 4) : elapsed_ns / IDLE_COLD_PART);
    }
    uint64_t now_ns = start_ns;
    for (size_t left = family->threads.entries.count;
         left > 0 && family->threads.entries.count && now_ns - start_ns < allowed_ns; left--) {
        looks->cold_position = (looks->cold_position + 1) % family->threads.entries.count;
        looks->hunt_count -= looks->hunt_count > 0;
        struct traced_thread *thread = family->threads.entries.items[looks->cold_position].object;
        if (!roster_find(&family->hot, thread->tid))
            look(looks, thread, now_ns);
        now_ns = os_clock_monotonic_ns();
    }
    if (are_many) /* A look that lost its CPU is not to blame for the wait. */
        looks->savings_ns -= (int64_t)MIN(now_ns - start_ns, allowed_ns + SPIN_NS);
}

static void search(struct looks *looks, uint64_t now_ns)
{
    if (!looks->family->has_visits || now_ns < looks->search_due_ns)
        return;
    struct cost cost = cost_start();
    visits_search(looks->family);
    looks->search_due_ns = now_ns + MAX(SEARCH_EVERY_NS, SEARCH_PART * cost_since_ns(cost));
}

static bool may_doze(const struct family *family)
{
    return !family->hot.entries.count && family->threads.entries.count >= FEW_THREADS &&
           !family->tells_states;
}

void looks_run_round(struct looks *looks)
{
    uint64_t start_ns = os_clock_monotonic_ns(), period_ns = looks->family->period_ns;
    looks->may_spin = true;
    look_at_hot(looks);
    look_at_cold(looks, start_ns - looks->family->round_ns);
    search(looks, start_ns);
    guards_renew(looks->family, start_ns);
    looks->family->round_ns = start_ns;

    if (may_doze(looks->family))
        period_ns *= DOZING_PERIODS;
    /* Spread over a whole period, rounds cannot keep step with any cycle of the program's. */
    uint64_t interval_ns = period_ns / 2 + hash_u64(++looks->round_count) % period_ns;
    uint64_t from_ns = start_ns - looks->due_ns < period_ns / 4 ? looks->due_ns : start_ns;
    uint64_t rest_ns = (looks->family->hot.entries.count + 1) * REST_PER_THREAD_NS;
    looks->due_ns = MAX(from_ns + interval_ns, os_clock_monotonic_ns() + rest_ns);
}
