/* open_results.h: opens the results that a command line names. */
#pragma once

#include "cli/command.h"
#include "query/diff/runs.h"

/* A path may also be a perf.data, or "-" for one on standard input. With no paths, opens the newest
 * result in the current folder, or else its perf.data. */
struct error *open_results(char *const *paths, size_t path_count, struct profile **out);
/* That newest one, or NULL. */
struct error *open_results_find_newest(struct arena *arena, const char **path_out);
/* For a command that works on the files of results: fails if one of its words is a perf.data. */
struct error *open_results_refuse_perf_data(const struct arguments *arguments, const char *verb);

/* Does nothing if that side has the result already. */
struct error *open_run(const char *path, enum side side, struct runs *out);
/* Opens the results that follow --before and --after, each as a run. */
struct error *open_runs(const struct arguments *arguments, struct runs *out);
