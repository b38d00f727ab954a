/* record_command.c: `hotspur record`. */
#include "cli/record_command.h"

#include <inttypes.h>

#include "base/shell_word.h"
#include "base/status_line.h"
#include "base/units.h"
#include "cli/commands.h"
#include "cli/destination.h"
#include "cli/print_summary.h"
#include "cli/record_options.h"
#include "cli/serve.h"

#define REDRAW_EVERY_NS (250 * NS_PER_MS)

static void show_progress(struct status_line *line, struct record_progress progress,
                          uint64_t *drawn_ns)
{
    if (!line->is_enabled || progress.elapsed_ns - *drawn_ns < REDRAW_EVERY_NS)
        return;
    *drawn_ns = progress.elapsed_ns;
    CLEANUP(text_release) struct text status = {0};
    text_printf(&status, "hotspur: recording %.1f s, %" PRIu64 " samples",
                units_seconds(progress.elapsed_ns), progress.sample_count);
    if (progress.lost_count)
        text_printf(&status, ", %" PRIu64 " lost", progress.lost_count);
    status_line_show(line, text_string(&status));
}

static void tell_news(struct recorder *recorder, bool is_quiet, struct status_line *line)
{
    CLEANUP(text_release) struct text news = {0};
    recorder_take_news(recorder, &news);
    if (news.length && !is_quiet) {
        status_line_erase(line);
        fputs(text_string(&news), stderr);
    }
}

static struct error *finish_result(struct recorder *recorder, const char *path,
                                   struct status_line *line)
{
    status_line_show(line, "hotspur: resolving symbols");
    struct error *error = recorder_finish(recorder, path);
    status_line_erase(line);
    return error;
}

static struct error *follow_target(struct recorder *recorder, const char *path, bool is_quiet,
                                   struct start_listener listener, int *status_out)
{
    CLEANUP(status_line_erase)
    struct status_line line = is_quiet ? (struct status_line){0} : status_line_for_terminal();
    recorder_listen(recorder, path);
    if (listener.tell)
        listener.tell(listener.context);
    for (uint64_t drawn_ns = 0; recorder_step(recorder);) {
        tell_news(recorder, is_quiet, &line);
        show_progress(&line, recorder_progress(recorder), &drawn_ns);
    }

    TRY_CONTEXT(recorder_stop(recorder), "the recording stopped early, and keeps what was written");
    tell_news(recorder, is_quiet, &line);
    if (!recorder_is_full(recorder)) {
        int status = recorder_wait(recorder);
        TRY(finish_result(recorder, path, &line));
        *status_out = status;
        return NULL;
    }
    /* The command may run for hours more, so the result is finished first. */
    TRY(finish_result(recorder, path, &line));
    fprintf(stderr, "hotspur: %s has reached --max-size, so recording has stopped\n", path);
    *status_out = recorder_wait(recorder);
    return NULL;
}

static void mention_fallback(const struct collector *collector)
{
    if (collector->fallback_reason)
        fprintf(stderr, "hotspur: sampling with %s instead, as %s\n", collector->name,
                collector->fallback_reason);
}

static struct error *record(const struct record_options *record_options,
                            const struct destination *destination, bool is_quiet,
                            struct start_listener listener, int *status_out)
{
    const char *path = text_string(&destination->path);
    CLEANUP(recorder_cleanup) struct recorder *recorder = NULL;
    struct error *error = recorder_create(record_options, destination->output, &recorder);
    if (!error) {
        if (record_options->rank.is_first)
            mention_fallback(recorder_collector(recorder));
        error = recorder_start(recorder, status_out);
    }
    if (error) {
        destination_abandon(destination);
        return error;
    }
    error = os_output_publish(destination->output);
    if (!error)
        error = follow_target(recorder, path, is_quiet, listener, status_out);
    if (error) /* The command is not to blame, so it runs to its end. */
        recorder_wait(recorder);
    return error;
}

static struct error *run_unrecorded(char *const *argv, int *status_out)
{
    CLEANUP(target_cleanup) struct target *target = NULL;
    struct target_exit exit;
    TRY(target_create(argv, NULL, &target));
    TRY(target_start(target, status_out));
    target_wait(target, UINT64_MAX, &exit);
    *status_out = exit.status;
    return NULL;
}

static void point_to_job(const char *folder)
{
    CLEANUP(text_release) struct text word = {0};
    shell_word_append(&word, folder);
    fprintf(stderr, "hotspur: when all ranks have ended, run: hotspur report %s\n",
            text_string(&word));
}

struct error *record_command_run(const struct arguments *arguments, struct start_listener listener,
                                 int *status_out)
{
    CLEANUP(record_options_release) struct record_options record_options = {0};
    CLEANUP(destination_release) struct destination destination = {0};
    bool is_quiet = arguments_value(arguments, "quiet");
    TRY(record_options_read(arguments, &record_options));
    struct job_rank *rank = &record_options.rank;
    if (!rank->is_recorded)
        return record_options.argv ? run_unrecorded(record_options.argv, status_out) : NULL;
    TRY(destination_create(arguments, rank, &destination));
    TRY(record(&record_options, &destination, is_quiet || job_rank_has_peers(rank), listener,
               status_out));
    if (!is_quiet && job_rank_has_peers(rank)) {
        if (rank->is_first)
            point_to_job(text_string(&destination.result));
    } else if (!is_quiet) {
        fputc('\n', stderr);
        TRY(print_short_summary(text_string(&destination.path), stderr));
    }
    if (!arguments_value(arguments, "view"))
        return NULL;
    os_output_close(TAKE(destination.output)); /* Or the result would seem to be still growing. */
    return serve_results(&destination.path.data, 1,
                         (struct serve_options){.opens_browser = true, .url_stream = stderr});
}

static struct error *run(const struct arguments *arguments, int *status_out)
{
    return record_command_run(arguments, (struct start_listener){0}, status_out);
}

const struct command record_command = {
    .name = "record",
    .summary = "Record where the time of a command or a running process goes",
    .usage = "[OPTIONS] [--] COMMAND...   or   --pid PID[,PID]   or   --system",
    .description =
        "Samples every thread and child of COMMAND, with call stacks, until it exits.\n"
        "Ctrl-C ends the command and finishes the result. The result contains code and\n"
        "source text of the functions that matter.\n"
        "With --pid or --system it records until Ctrl-C, --duration or 'hotspur control\n"
        "RESULT stop', and leaves the processes running.\n"
        "Exits with the command's status; with 127 if it is not found, 126 if it cannot\n"
        "be run, and 125 if hotspur itself fails.\n",
    .options = {record_option_specs},
    .examples = "  hotspur record -- bzip2 -k big.tar\n"
                "  hotspur record -o game.hsp -F 4000 -- ./game --level 3\n"
                "  hotspur record --pid 4242 --duration 10\n"
                "  mpirun -n 64 hotspur record -o job.hsp -- ./solver\n"
                "  hotspur record --no-sources -- make -j8\n",
    .runs_a_target = true,
    .run = run,
};
