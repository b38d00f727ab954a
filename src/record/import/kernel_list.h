/* kernel_list.h: finds symbols for the kernel that a perf.data was recorded on. Addresses differ
 * between builds and between boots, so a list must be shown to be of the same build and boot. */
#pragma once

#include "capture/perf_data/facts.h"

/* Gives the lines, in the form of /proc/kallsyms, that hold for the recording. `given_path` is a
 * list that the user vouches for, or NULL. The error says why there are none. */
struct error *kernel_list_find(const struct perf_facts *facts, const char *given_path,
                               struct text *out);
