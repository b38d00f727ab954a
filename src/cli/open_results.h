/* open_results.h: opens the results that a command line names. */
#pragma once

#include "profile/profile.h"

/* With no paths, opens the newest result in the current folder. */
struct error *open_results(char *const *paths, size_t path_count, struct profile **out);
