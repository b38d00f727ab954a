#include "record/recorder.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/os_clock.h"
#include "base/os_interrupt.h"
#include "base/os_thread.h"
#include "base/units.h"
#include "capture/machine.h"
#include "capture/process_list.h"
#include "record/agent_host.h"
#include "record/delivery.h"
#include "record/notes.h"
#include "record/run_facts.h"
#include "record/steering.h"

/* A stack that goes past its copy is finished from live memory, so the sooner the better. */
#define HURRIED_DRAIN_NS NS_PER_MS
#define HURRY_FOR_NS (10 * NS_PER_MS)
#define HURRY_FOR_PERIODS 4
#define WATCHFUL_DRAIN_NS (10 * NS_PER_MS)
#define RELAX_AFTER_NS (50 * NS_PER_MS)
#define RELAX_AFTER_BREAK_NS (300 * NS_PER_MS)

struct recorder {
    const struct record_options *options;
    struct target *target;
    struct collector *collector;
    struct agent_host agents;
    struct transcriber *transcriber;
    struct delivery delivery;
    struct steering steering;
    struct snapshots snapshots;
    size_t left_out_count;     /* Of children that ran before the attach. */
    VEC(uint32_t) living_pids; /* When the recording was stopped. */
    uint64_t start_ns, now_ns;
    bool has_exited;
    struct target_exit exit;
};

static struct error *start_result(struct recorder *recorder, struct os_output *output)
{
    CLEANUP(store_batch_cleanup) struct store_batch *batch = store_batch_create();
    const struct record_options *options = recorder->options;
    run_facts_add(batch, options->argv);
    if (options->pids.count || options->collector.is_system_wide)
        run_facts_add_attached(batch, options->pids.items, options->pids.count);
    if (recorder->left_out_count)
        notes_add(batch,
                  "%zu child process%s running before the attach, and %s not recorded; add "
                  "--children to include such processes",
                  recorder->left_out_count, recorder->left_out_count == 1 ? " was" : "es were",
                  recorder->left_out_count == 1 ? "is" : "are");
    run_facts_add_anchor(batch);
    job_rank_add_facts(&options->rank, batch);
    store_batch_set_property(batch, PROPERTY_COLLECTOR, recorder->collector->name);
    store_batch_set_statistic(batch, STATISTIC_FREQUENCY_HZ, recorder->collector->frequency_hz);
    store_batch_set_statistic(batch, STATISTIC_NO_SOURCES, recorder->options->resolver.no_sources);
    recorder->delivery = (struct delivery){options, .transcriber = recorder->transcriber};
    return delivery_start(&recorder->delivery, output, batch);
}

/* A server's work is often done by children that it started long ago. */
static struct error *attach(struct recorder *recorder)
{
    const struct record_options *options = recorder->options;
    struct process_list family = {0};
    VEC_EACH(pid, &options->pids)
        VEC_PUSH(&family.pids, *pid);
    if (family.pids.count)
        process_list_add_descendants(&family);
    size_t count = options->takes_children ? family.pids.count : options->pids.count;
    recorder->left_out_count = family.pids.count - count;
    if (count && !options->no_agent)
        agent_host_attach(&recorder->agents, family.pids.items, count);
    struct error *error =
        target_attach(family.pids.items, count, options->pids.count, &recorder->target);
    vec_release(&family.pids);
    return error;
}

static struct error *open_target(struct recorder *recorder)
{
    const struct record_options *options = recorder->options;
    if (!options->argv)
        return attach(recorder);
    char *const *settings =
        options->no_agent ? NULL : agent_host_open(&recorder->agents, options->argv[0]);
    return target_create(options->argv, settings, &recorder->target);
}

struct error *recorder_create(const struct record_options *options, struct os_output *output,
                              struct recorder **out)
{
    CLEANUP(recorder_cleanup) struct recorder *recorder = MEMORY_NEW(struct recorder);
    recorder->options = options;
    TRY(open_target(recorder));
    TRY(collector_open(recorder->target, &options->collector, &recorder->collector));
    recorder->transcriber =
        transcriber_create(recorder->collector->period_ns, recorder->collector->samples_kernel);
    if (options->collector.analyses & ANALYSIS_MEMORY_ACCESS)
        recorder->transcriber->bursts = bursts_create(recorder->transcriber->batch);
    recorder->transcriber->processes.has_late_mappings = recorder->collector->has_late_mappings;
    if (options->collector.analyses & ANALYSIS_THREADING)
        transcriber_follow_waits(recorder->transcriber, recorder->collector->sees_switches
                                                            ? THREADING_EXACT
                                                            : THREADING_SAMPLED);
    TRY(start_result(recorder, output));
    os_thread_prefer_promptness();
    *out = TAKE(recorder);
    return NULL;
}

void recorder_destroy(struct recorder *recorder)
{
    if (!recorder)
        return;
    steering_release(&recorder->steering);
    delivery_release(&recorder->delivery);
    snapshots_release(&recorder->snapshots);
    vec_release(&recorder->living_pids);
    transcriber_destroy(recorder->transcriber);
    collector_close(recorder->collector);
    agent_host_close(&recorder->agents);
    target_destroy(recorder->target);
    free(recorder);
}

const struct collector *recorder_collector(const struct recorder *recorder)
{
    return recorder->collector;
}

struct error *recorder_start(struct recorder *recorder, int *status_out)
{
    recorder->start_ns = recorder->now_ns = os_clock_monotonic_ns();
    store_batch_set_statistic(recorder->transcriber->batch, STATISTIC_START_NS, recorder->start_ns);
    const struct record_options *options = recorder->options;
    recorder->snapshots =
        (struct snapshots){recorder->delivery.window, recorder->transcriber,
                           .slow_frames = {options->slow_frame_ns, options->last_ns}};
    recorder->steering =
        (struct steering){recorder->transcriber, recorder->start_ns,
                          .snapshots = recorder->delivery.window ? &recorder->snapshots : NULL};
    steering_start(&recorder->steering, options->starts_paused, options->delay_ns,
                   options->duration_ns);
    if (recorder->collector->start)
        recorder->collector->start(recorder->collector);
    return target_start(recorder->target, status_out);
}

void recorder_listen(struct recorder *recorder, const char *path)
{
    recorder->snapshots.result_path = path;
    steering_listen(&recorder->steering, path);
}

static void drain_until(struct recorder *recorder, uint64_t until_ns)
{
    struct capture_sink sink = transcriber_sink(recorder->transcriber);
    if (recorder_is_full(recorder))
        return;
    recorder->now_ns = until_ns;
    recorder->collector->drain(recorder->collector, until_ns, &sink);
    annotations_advance(recorder->transcriber->annotations, until_ns);
    delivery_commit_if_due(&recorder->delivery, until_ns);
}

static uint64_t time_to_next_drain_ns(const struct recorder *recorder)
{
    const struct transcriber *transcriber = recorder->transcriber;
    /* At the start, files are opened and the first deep stacks are seen without delay too. */
    uint64_t unbroken_ns =
        recorder->now_ns - MAX(transcriber->walker.last_break_ns, recorder->start_ns);
    uint64_t shallow_ns = recorder->now_ns - transcriber->walker.last_overflow_ns;
    uint64_t periods_ns = HURRY_FOR_PERIODS * MAX(recorder->collector->period_ns, HURRIED_DRAIN_NS);
    if (unbroken_ns < HURRY_FOR_NS || shallow_ns < MIN(periods_ns, HURRY_FOR_NS) ||
        agent_host_is_busy(&recorder->agents, recorder->now_ns))
        return HURRIED_DRAIN_NS;
    /* Each drain starts with cold caches, so fewer cost less. Agents and JIT code cannot wait. */
    bool may_relax = shallow_ns > RELAX_AFTER_NS && unbroken_ns > RELAX_AFTER_BREAK_NS &&
                     !recorder->agents.has_met_agent && !transcriber->modules.has_anonymous_code;
    uint64_t longest_ns = recorder->collector->drain_every_ns;
    if (transcriber->bursts)
        return MIN(longest_ns, BURSTS_DRAIN_NS);
    return may_relax ? longest_ns : MIN(longest_ns, WATCHFUL_DRAIN_NS);
}

bool recorder_step(struct recorder *recorder)
{
    struct collector *collector = recorder->collector;
    struct steering *steering = &recorder->steering;
    struct stack_walker *walker = &recorder->transcriber->walker;
    bool has_news =
        collector->wait(collector, MIN(time_to_next_drain_ns(recorder),
                                       steering_time_left_ns(steering, recorder->now_ns)));

    recorder->has_exited = target_poll(recorder->target, has_news, &recorder->exit);
    steering_poll(steering, recorder->now_ns);
    uint64_t now_ns = os_clock_monotonic_ns();
    stack_walker_forget_memory(walker);
    agent_host_poll(&recorder->agents, recorder->transcriber->annotations, now_ns);
    /* A backlog of tasks, taken at once, would make a batch that is far larger than the cache. */
    while (!recorder_is_full(recorder) && agent_host_is_busy(&recorder->agents, now_ns) &&
           now_ns - recorder->now_ns > 2 * HURRIED_DRAIN_NS)
        drain_until(recorder, recorder->now_ns + HURRIED_DRAIN_NS);
    drain_until(recorder, now_ns);
    if (collector->fit_copy)
        collector->fit_copy(collector, walker->use);
    walker->use = (struct stack_use){0};
    agent_host_invite(&recorder->agents, &recorder->transcriber->processes, now_ns);
    if (steering_apply(steering, now_ns))
        delivery_commit_now(&recorder->delivery, recorder->now_ns);
    steering_answer(steering, now_ns);
    return !recorder->has_exited && !steering->must_stop && !recorder_is_full(recorder) &&
           !committer_has_failed(recorder->delivery.committer);
}

struct record_progress recorder_progress(const struct recorder *recorder)
{
    return (struct record_progress){recorder->now_ns - recorder->start_ns,
                                    recorder->transcriber->sample_count,
                                    recorder->transcriber->ledger.lost_count};
}

void recorder_take_news(struct recorder *recorder, struct text *out)
{
    text_append_string(out, text_string(&recorder->snapshots.news));
    text_set_length(&recorder->snapshots.news, 0);
}

bool recorder_is_full(const struct recorder *recorder)
{
    return delivery_is_full(&recorder->delivery);
}

/* They are the command's descendants, unless others were recorded too or their ends were lost. */
static void list_living(struct recorder *recorder)
{
    const struct transcriber *transcriber = recorder->transcriber;
    if (recorder->options->collector.is_system_wide || transcriber->lost_record_count)
        return;
    VEC_EACH(entry, &transcriber->processes.by_pid.entries)
        VEC_PUSH(&recorder->living_pids, ((const struct process *)entry->object)->row.pid);
}

struct error *recorder_stop(struct recorder *recorder)
{
    struct transcriber *transcriber = recorder->transcriber;
    struct capture_sink sink = transcriber_sink(transcriber);
    agent_host_poll(&recorder->agents, transcriber->annotations, recorder->now_ns);
    if (recorder_is_full(recorder)) {
        transcriber->horizon_ns = recorder->now_ns;
        notes_add(transcriber->batch,
                  "the result reached --max-size after %.3f s, and the rest of the run is not "
                  "recorded; raise it, or keep the end with --last",
                  units_seconds(recorder->now_ns - recorder->start_ns));
    }
    recorder->collector->finish(recorder->collector, &sink);
    agent_host_finish(&recorder->agents, &transcriber->modules);
    steering_finish(&recorder->steering, recorder->now_ns);
    list_living(recorder);
    bool is_alone = recorder->options->argv && !recorder->options->collector.is_system_wide;
    transcriber->leaves_processes =
        !is_alone || !recorder->has_exited || recorder_is_full(recorder);
    /* Otherwise the command's account is not that of what the result holds. */
    if (!is_alone || recorder->delivery.window || recorder_is_full(recorder))
        recorder->exit.user_ns = recorder->exit.system_ns = 0;
    /* The last events may be later than the last step, and none may lie past the end. */
    uint64_t end_ns = MAX(recorder->now_ns, transcriber->latest_ns);
    transcriber_finish(transcriber, end_ns, recorder->exit.user_ns, recorder->exit.system_ns);
    snapshots_note_lack_of_frames(&recorder->snapshots);
    run_facts_add_anchor(transcriber->batch);
    store_batch_set_statistic(transcriber->batch, STATISTIC_EXIT_STATUS,
                              (uint32_t)recorder->exit.status);
    store_batch_set_statistic(transcriber->batch, STATISTIC_RECORDER_CPU_NS,
                              machine_own_cpu_ns() + recorder->collector->helper_cpu_ns);
    delivery_submit(&recorder->delivery);
    collector_close(TAKE(recorder->collector));
    return delivery_stop(&recorder->delivery);
}

/* --duration holds also when the result has filled up sooner. Descendants are listed afresh, as
 * the ids of those that were recorded may be other processes' by then. */
static void wait_out_duration(struct recorder *recorder)
{
    uint64_t stop_ns = recorder->steering.stop_ns;
    if (target_wait(recorder->target, stop_ns ? stop_ns : UINT64_MAX, &recorder->exit))
        return;
    struct process_list family = {0};
    VEC_PUSH(&family.pids, target_pid(recorder->target));
    process_list_add_descendants(&family);
    target_end(recorder->target, family.pids.items, family.pids.count, &recorder->exit);
    vec_release(&family.pids);
}

int recorder_wait(struct recorder *recorder)
{
    bool is_running = !recorder->has_exited && recorder->options->argv;
    if (is_running && recorder->steering.must_stop)
        target_end(recorder->target, recorder->living_pids.items, recorder->living_pids.count,
                   &recorder->exit);
    else if (is_running)
        wait_out_duration(recorder);
    recorder->has_exited = true;
    /* From here on, signals end us, and the result stays as it was last committed. */
    target_destroy(TAKE(recorder->target));
    return recorder->exit.status;
}

struct error *recorder_finish(struct recorder *recorder, const char *path)
{
    os_interrupt_warn_first(
        recorder->delivery.window
            ? "\nhotspur: writing the final seconds; another Ctrl-C may lose them\n"
            : "\nhotspur: finishing the result; another Ctrl-C leaves that to 'hotspur resolve'\n");
    struct error *error = delivery_finish(&recorder->delivery, path);
    os_interrupt_warn_first(NULL);
    return error;
}
