#include "capture/windows/sampler_windows.h"

#include "base/hash.h"
#include "base/os_clock.h"
#include "base/units.h"

#define BACKLOG_LIMIT_BYTES (128 * MIB)
/* Being stopped costs a blocked thread less CPU time than this. */
#define DISTURBANCE_NS (30 * NS_PER_US)
/* The recorder gives up on finding samples for older CPU time, and shows it as unsampled. */
#define UNWEIGHED_LIMIT_NS (10 * NS_PER_MS)
#define STILL_FOR_NS (50 * NS_PER_MS)
#define WORKS_IN_CALLS_FOR_NS (200 * NS_PER_MS)
/* A blocked thread is looked at again after this part of its wait so far. */
#define PATIENCE_PARTS 8
#define CREDIT_PARTS 4

static void add_to_backlog(void *context, const struct capture_event *event)
{
    backlog_add(context, event);
}

/* Adds to the backlog. */
static struct capture_sink sampler_sink(struct sampler *sampler)
{
    return (struct capture_sink){add_to_backlog, &sampler->backlog};
}

static struct capture_event event_of(const struct sampled_thread *thread, enum capture_kind kind,
                                     uint64_t time_ns)
{
    return (struct capture_event){
        .kind = kind, .pid = thread->pid, .tid = thread->watched.tid, .time_ns = time_ns};
}

void sampler_adopt(struct sampler *sampler, struct sampled_thread *thread, bool is_new)
{
    thread->reading = is_new ? 0 : cpu_clock_read(&sampler->clock, thread->watched.handle);
    thread->moved_ns = os_clock_monotonic_ns();
    thread->visited_ns = thread->moved_ns - (is_new ? sampler->period_ns : 0);
}

/* Gives the CPU time since the last reading. */
static uint64_t read_clock(const struct sampler *sampler, struct sampled_thread *thread,
                           uint64_t now_ns)
{
    uint64_t reading = cpu_clock_read(&sampler->clock, thread->watched.handle);
    if (reading <= thread->reading)
        return 0;
    uint64_t used_ns = cpu_clock_to_ns(&sampler->clock, reading - thread->reading);
    thread->reading = reading;
    thread->moved_ns = now_ns;
    thread->unreported_ns += used_ns;
    thread->unweighed_ns =
        MIN(thread->unweighed_ns, (int64_t)UNWEIGHED_LIMIT_NS) + (int64_t)used_ns;
    return used_ns;
}

void sampler_report(struct sampler *sampler, struct sampled_thread *thread, bool is_final)
{
    struct capture_event event = event_of(thread, CAPTURE_CPU_TIME, os_clock_monotonic_ns());
    if (is_final)
        read_clock(sampler, thread, event.time_ns);
    event.cpu_time =
        (struct capture_cpu_time){.cpu_ns = thread->unreported_ns, .is_final = is_final};
    if (thread->unreported_ns || is_final)
        backlog_add(&sampler->backlog, &event);
    thread->unreported_ns = 0;
}

/* Where cycles are counted, a thread that has not run is as it was, and need not be stopped. */
static bool needs_look(const struct sampled_thread *thread, uint64_t used_ns, uint64_t now_ns)
{
    if (used_ns > (thread->is_disturbed ? DISTURBANCE_NS : 0))
        return true;
    if (thread->blocked_since_ns)
        return now_ns >= thread->next_look_ns;
    return !thread->place || thread->blocking != BLOCKS_NEVER;
}

static uint64_t hash_place(const struct capture_sample *sample)
{
    return hash_bytes(sample->stack.data, sample->stack.size_bytes) +
           hash_u64(sample->registers[CAPTURE_INSTRUCTION_POINTER]);
}

/* A sample stands for the time since the tick before, as far as the thread's CPU time covers it. A
 * clock that lags gives credit, in parts, because the thread may have had to share its CPU. */
static uint64_t weigh(const struct sampled_thread *thread, uint64_t passed_ns, uint64_t credit_ns)
{
    int64_t part_ns = (thread->unweighed_ns + (int64_t)credit_ns) / CREDIT_PARTS;
    int64_t covered_ns = MAX(thread->unweighed_ns, part_ns);
    return MIN(passed_ns, (uint64_t)MAX(covered_ns, 0));
}

static void emit_sample(struct sampler *sampler, struct sampled_thread *thread, uint64_t weight_ns)
{
    struct capture_event event = event_of(thread, CAPTURE_SAMPLE, sampler->snapshot.time_ns);
    if (sampler->backlog.data.length > BACKLOG_LIMIT_BYTES) {
        if (!sampler->lost_count++)
            sampler->lost_since_ns = event.time_ns;
        return;
    }
    thread->unweighed_ns -= (int64_t)weight_ns;
    sampler->snapshot.sample.weight_ns = weight_ns;
    event.sample = &sampler->snapshot.sample;
    backlog_add(&sampler->backlog, &event);
}

static void emit_state(struct sampler *sampler, const struct sampled_thread *thread,
                       enum thread_state state)
{
    struct capture_event event = event_of(thread, CAPTURE_STATE, sampler->snapshot.time_ns);
    event.state = (struct capture_state){state, .is_sampled = true};
    if (sampler->wants_waits)
        backlog_add(&sampler->backlog, &event);
}

static void emit_wait(struct sampler *sampler, const struct sampled_thread *thread,
                      struct system_call call)
{
    const struct snapshot *snapshot = &sampler->snapshot;
    struct capture_event event = event_of(thread, CAPTURE_WAIT, snapshot->time_ns);
    struct capture_wait wait = {call.kind, &snapshot->sample, .copied_ns = snapshot->time_ns};
    event.wait = &wait;
    emit_state(sampler, thread, THREAD_BLOCKED);
    if (sampler->wants_waits && sampler->backlog.data.length <= BACKLOG_LIMIT_BYTES)
        backlog_add(&sampler->backlog, &event);
}

static void note_blocked(struct sampler *sampler, struct sampled_thread *thread,
                         struct system_call call, bool is_same_place)
{
    uint64_t now_ns = sampler->snapshot.time_ns;
    if (!thread->blocked_since_ns || !is_same_place) {
        thread->blocked_since_ns = now_ns;
        emit_wait(sampler, thread, call);
    }
    /* A clock that lags does not show the thread wake, so the looks must. */
    uint64_t longest_ns = sampler->clock.lag_ns ? sampler->clock.lag_ns / 2 : NS_PER_S;
    thread->next_look_ns =
        now_ns + MIN((now_ns - thread->blocked_since_ns) / PATIENCE_PARTS, longest_ns);
}

/* A clock that lags may show the work before a call only once the thread is blocked in it. So there
 * must be time that the samples elsewhere do not account for, and a sign that calls use some. */
static bool seems_to_work_in_call(const struct sampler *sampler,
                                  const struct sampled_thread *thread)
{
    return thread->unweighed_ns >= (int64_t)sampler->period_ns &&
           sampler->snapshot.time_ns - thread->worked_in_call_ns < WORKS_IN_CALLS_FOR_NS;
}

static bool is_blocked(const struct sampler *sampler, const struct sampled_thread *thread,
                       bool is_same_place, bool is_on_cpu, uint64_t used_ns)
{
    bool has_exact_clock = !sampler->clock.lag_ns;
    bool is_still = has_exact_clock ? used_ns <= DISTURBANCE_NS
                                    : sampler->snapshot.time_ns - thread->moved_ns > STILL_FOR_NS;
    switch (thread->blocking) {
    case BLOCKS_NEVER:
        return false;
    case BLOCKS_SELDOM:
        return is_same_place && is_still && !is_on_cpu;
    case BLOCKS_OFTEN:
        return has_exact_clock ? !is_on_cpu : is_still || !seems_to_work_in_call(sampler, thread);
    case BLOCKS_ALWAYS:
        break;
    }
    return !is_on_cpu;
}

static void announce_code(struct sampler *sampler, const struct sampled_thread *thread,
                          struct images *images)
{
    uint64_t pc_vaddr = sampler->snapshot.sample.registers[CAPTURE_INSTRUCTION_POINTER];
    if (!images_find(images, pc_vaddr))
        images_explore(images, pc_vaddr);
    struct capture_event like = event_of(thread, CAPTURE_MAP, sampler->snapshot.time_ns);
    struct capture_sink sink = sampler_sink(sampler);
    images_announce(images, &like, &sink);
}

bool sampler_visit(struct sampler *sampler, struct sampled_thread *thread, struct images *images)
{
    uint64_t now_ns = os_clock_monotonic_ns(), lag_ns = sampler->clock.lag_ns;
    if (lag_ns && now_ns < thread->next_look_ns)
        return true;
    uint64_t used_ns = read_clock(sampler, thread, now_ns);
    thread->is_disturbed = lag_ns || needs_look(thread, used_ns, now_ns);
    if (!thread->is_disturbed) {
        thread->visited_ns = now_ns;
        return true;
    }
    bool is_on_cpu = !lag_ns && read_clock(sampler, thread, now_ns);
    const struct snapshot *snapshot = &sampler->snapshot;
    if (!snapshot_take(sampler->guard, &thread->watched, images, &sampler->snapshot))
        return false;
    announce_code(sampler, thread, images);

    struct system_call call = system_calls_find(&sampler->calls, images, snapshot);
    uint64_t place = hash_place(&snapshot->sample),
             passed_ns = snapshot->time_ns - thread->visited_ns;
    bool is_same_place = place == thread->place;
    if (used_ns && thread->blocking == BLOCKS_OFTEN && call.blocking == BLOCKS_OFTEN)
        thread->worked_in_call_ns = snapshot->time_ns;
    thread->place = place;
    thread->blocking = call.blocking;
    thread->visited_ns = snapshot->time_ns;
    if (is_blocked(sampler, thread, is_same_place, is_on_cpu, used_ns)) {
        note_blocked(sampler, thread, call, is_same_place);
        return true;
    }
    if (thread->blocked_since_ns)
        emit_state(sampler, thread, THREAD_RUNNING);
    thread->blocked_since_ns = thread->next_look_ns = 0;
    if (!lag_ns && !is_on_cpu) /* It was preempted at some time since the tick before. */
        passed_ns = MIN(passed_ns, used_ns);
    uint64_t weight_ns = weigh(thread, passed_ns, call.blocking == BLOCKS_NEVER ? lag_ns : 0);
    if (weight_ns > DISTURBANCE_NS)
        emit_sample(sampler, thread, weight_ns);
    return true;
}
