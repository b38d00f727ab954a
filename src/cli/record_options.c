#include "cli/record_options.h"

#include <string.h>

#include "base/os_thread.h"
#include "query/stored_sums.h"
#include "record/size_limit.h"

/* In the order of enum collector_kind. */
#define COLLECTORS "auto|perf|ptrace"

const struct option_spec record_option_specs[] = {
    {"output", 'o', "RESULT", "Write here (default: r000.hsp, or the next free number)"},
    {"force", 0, NULL, "Replace RESULT if it exists"},
    {"pid", 'p', "PID[,PID]", "Attach to running processes, and leave them running"},
    {"children", 0, NULL, "With --pid: also their children that are running already, and theirs"},
    {"system", 0, NULL, "Record every process on the machine, where that is permitted"},
    {"duration", 0, "S", "Stop after recording for this long, and end the command"},
    {"delay", 0, "S", "Record nothing for this long at first"},
    {"start-paused", 0, NULL, "Record nothing until __itt_resume or 'hotspur control'"},
    {"last", 0, "S", "Keep only the final seconds: at the end, and on 'control RESULT snapshot'"},
    {"slow-frame", 0, "S", "With --last: take a snapshot after each frame that is slower"},
    {"max-size", 0, "BYTES",
     "Stop recording at this size, such as 500M, and let the command run on"},
    {"frequency", 'F', "HZ",
     "Samples for each second of CPU time, up to 50000 (default: 1000; ptrace: 500)"},
    {"collector", 0, COLLECTORS, "How to sample (auto: perf, or ptrace where that is refused)"},
    {"analysis", 0, "LIST", "Any of hotspots (the default), threading, memory-access, uarch"},
    {"event", 'e', "LIST", "Sample these events too; 'hotspur events' lists them"},
    {"ranks", 0, "LIST", "Under mpirun, srun or torchrun: record only these, as in 0,4-7"},
    {"no-sources", 0, NULL, "Leave source files out of the result"},
    {"no-resolve", 0, NULL, "Leave the names in files to a later 'hotspur resolve'"},
    {"no-agent", 0, NULL, "Ignore the program's annotations, and load nothing into it"},
    {"view", 0, NULL, "Then open the result in the browser, as 'hotspur view' does"},
    {"quiet", 'q', NULL, "Show no progress and no summary"},
    {0},
};

static struct error *add_analysis(const char *name, struct record_options *out)
{
    unsigned position = 0;
    TRY(option_parse_choice("analysis", name, RECORD_ANALYSES, &position));
    out->collector.analyses |= (1U << position) >> 1;
    return NULL;
}

static struct error *add_pid(const char *number, struct record_options *out)
{
    uint64_t pid = 0;
    TRY(option_parse_count("pid", number, 1, INT32_MAX, &pid));
    VEC_EACH(known, &out->pids) {
        if (*known == pid)
            return NULL;
    }
    VEC_PUSH(&out->pids, (uint32_t)pid);
    return NULL;
}

/* Calls `add` with each item of each comma list that was given for the option. */
static struct error *read_lists(const struct arguments *arguments, const char *name,
                                struct error *(*add)(const char *, struct record_options *),
                                struct record_options *out)
{
    CLEANUP(text_release) struct text item = {0};
    VEC_EACH(given, &arguments->options) {
        if (strcmp(given->option->name, name) != 0)
            continue;
        for (const char *at = given->value; at;
             at = at[item.length] ? at + item.length + 1 : NULL) {
            text_set_length(&item, 0);
            text_append(&item, at, strcspn(at, ","));
            TRY(add(text_string(&item), out));
        }
    }
    return NULL;
}

static struct error *read_target(const struct arguments *arguments, struct record_options *out)
{
    out->argv = arguments->words.count ? arguments->words.items : NULL;
    out->collector.is_system_wide = arguments_value(arguments, "system");
    TRY(read_lists(arguments, "pid", add_pid, out));
    out->takes_children = arguments_value(arguments, "children");
    if (out->takes_children && !out->pids.count)
        return error_new(ERROR_USAGE,
                         "--children goes with --pid; a command's children are always recorded");
    if (out->pids.count && out->argv)
        return error_new(ERROR_USAGE, "give either --pid or a command; to record running "
                                      "processes for a set time, add --duration");
    if (out->pids.count && out->collector.is_system_wide)
        return error_new(ERROR_USAGE, "give either --pid or --system, which covers every process");
    if (!out->argv && !out->pids.count && !out->collector.is_system_wide)
        return error_new(ERROR_USAGE, "name the command to record: hotspur record -- ./app ARGS; "
                                      "or attach to a running one with --pid");
    return NULL;
}

/* For the options where 0 would mean none. */
static struct error *read_length(const struct arguments *arguments, const char *name,
                                 uint64_t *ns_out)
{
    const char *value = arguments_value(arguments, name);
    if (value)
        TRY(option_parse_seconds(name, value, ns_out));
    if (value && !*ns_out)
        return error_new(ERROR_USAGE, "--%s must be above 0; leave it out for no limit", name);
    return NULL;
}

static struct error *read_extent(const struct arguments *arguments, struct record_options *out)
{
    const char *delay = arguments_value(arguments, "delay");
    const char *size = arguments_value(arguments, "max-size");
    if (delay)
        TRY(option_parse_seconds("delay", delay, &out->delay_ns));
    if (size)
        TRY(option_parse_size("max-size", size, SIZE_LIMIT_LEAST_BYTES, &out->max_size_bytes));
    TRY(read_length(arguments, "duration", &out->duration_ns));
    TRY(read_length(arguments, "last", &out->last_ns));
    TRY(read_length(arguments, "slow-frame", &out->slow_frame_ns));
    if (out->slow_frame_ns && out->slow_frame_ns >= out->last_ns)
        return error_new(ERROR_USAGE,
                         "--slow-frame needs a longer --last, which says how much each "
                         "snapshot holds. Both are seconds: --last 5 --slow-frame 0.05");
    if (out->slow_frame_ns && arguments_value(arguments, "no-agent"))
        return error_new(ERROR_USAGE,
                         "--slow-frame needs the program's frames; leave out --no-agent");
    out->starts_paused = arguments_value(arguments, "start-paused");
    return NULL;
}

static struct error *read_collector(const struct arguments *arguments, struct record_options *out)
{
    uint64_t frequency_hz = 0;
    const char *frequency = arguments_value(arguments, "frequency");
    if (frequency)
        TRY(option_parse_count("frequency", frequency, 1, HIGHEST_FREQUENCY_HZ, &frequency_hz));
    out->collector.frequency_hz = (uint32_t)frequency_hz;

    unsigned kind = COLLECTOR_AUTO;
    const char *collector = arguments_value(arguments, "collector");
    if (collector)
        TRY(option_parse_choice("collector", collector, COLLECTORS, &kind));
    out->collector.kind = kind;
    out->collector.events = arguments_join(arguments, "event", &out->arena);
    return read_lists(arguments, "analysis", add_analysis, out);
}

static struct error *read_rank(const struct arguments *arguments, struct record_options *out)
{
    const char *chosen = arguments_value(arguments, "ranks");
    TRY(job_rank_find(chosen, &out->rank));
    if (job_rank_has_peers(&out->rank) && arguments_value(arguments, "view"))
        return error_new(ERROR_USAGE, "every rank would open a viewer; leave out --view, and run "
                                      "'hotspur view' when the job has ended");
    const struct launch *launch = &out->rank.launch;
    uint32_t local_count =
        launch->local_count ? launch->local_count : MIN(launch->rank_count, os_thread_cpu_count());
    out->collector.neighbour_count = MAX(local_count, 1) - 1;
    return NULL;
}

struct error *record_options_read(const struct arguments *arguments, struct record_options *out)
{
    TRY(read_target(arguments, out));
    TRY(read_rank(arguments, out));
    TRY(read_extent(arguments, out));
    TRY(read_collector(arguments, out));
    out->no_agent = arguments_value(arguments, "no-agent");
    out->resolver.leaves_files = arguments_value(arguments, "no-resolve");
    out->resolver.no_sources = arguments_value(arguments, "no-sources");
    if (!out->resolver.leaves_files && !out->max_size_bytes)
        out->resolver.add_sums = stored_sums_add;
    return NULL;
}

void record_options_release(struct record_options *options)
{
    vec_release(&options->pids);
    job_rank_release(&options->rank);
    arena_release(&options->arena);
}
