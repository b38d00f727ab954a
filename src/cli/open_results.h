/* open_results.h: opens the results that a command line names. */
#pragma once

#include "profile/profile.h"

/* A path may also be a perf.data, or "-" for one on standard input. With no paths, opens the newest
 * result in the current folder, or else its perf.data. */
struct error *open_results(char *const *paths, size_t path_count, struct profile **out);
