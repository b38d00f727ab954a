/* origin.h: whether a perf.data comes from this machine. */
#pragma once

#include "capture/perf_data/facts.h"

/* Each is false if the file does not say. */
bool origin_is_this_host(const struct perf_facts *facts);
/* That, and it runs the same release of the kernel. */
bool origin_is_this_system(const struct perf_facts *facts);
/* As the summary shows it, such as "Linux 6.1.0". */
const char *origin_system(const struct perf_facts *facts, struct arena *arena);
