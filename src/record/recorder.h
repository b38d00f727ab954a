/* recorder.h: follows a target with a collector, and writes the result. Threads: one caller. */
#pragma once

#include "base/os_file.h"
#include "record/options.h"

struct record_progress {
    uint64_t elapsed_ns, sample_count, lost_count;
};

struct recorder;

/* Does all that can fail before the command runs. Borrows `options` and `output`. */
struct error *recorder_create(const struct record_options *options, struct os_output *output,
                              struct recorder **out);
void recorder_destroy(struct recorder *recorder);
DEFINE_CLEANUP(recorder, recorder_destroy)

/* Valid until recorder_stop(). */
const struct collector *recorder_collector(const struct recorder *recorder);

/* If the command cannot be run, *status_out is what a shell would exit with. */
struct error *recorder_start(struct recorder *recorder, int *status_out);

/* Serves `hotspur control` for the result, which must be at `path` by now. Borrows that. */
void recorder_listen(struct recorder *recorder, const char *path);

/* Waits a few milliseconds, and records what happened. False once the target has ended, a stop is
 * due, or the result can take no more. */
bool recorder_step(struct recorder *recorder);
struct record_progress recorder_progress(const struct recorder *recorder);

/* Appends the lines that the user should see now, if any. */
void recorder_take_news(struct recorder *recorder, struct text *out);
/* Whether the result has reached its size limit, while the command runs on. */
bool recorder_is_full(const struct recorder *recorder);

/* Ends the sampling and commits the rest. On failure the result holds the earlier commits. */
struct error *recorder_stop(struct recorder *recorder);
/* Gives the command's exit status. If it still runs, it is waited for, and ended once a stop is
 * due. */
int recorder_wait(struct recorder *recorder);
/* Adds lines, code and sources, and ends the file, which must be at `path` by now. */
struct error *recorder_finish(struct recorder *recorder, const char *path);
