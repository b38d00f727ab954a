/* kernel_list.h: finds symbols for the kernel that a perf.data was recorded on. Addresses differ
 * between builds and between boots, so a list must be shown to be of the same build and boot. */
#pragma once

#include "capture/perf_data/facts.h"
#include "object/symbol_table.h"

/* A zeroed one is empty. */
struct kernel_list {
    struct symbol_table table;
    struct text names; /* The table borrows from it. */
};

/* Leaves it empty. */
void kernel_list_release(struct kernel_list *list);

/* Gives the symbols that hold for the recording. `given_path` is a list that the user vouches for,
 * or NULL. The error says why there are none. */
struct error *kernel_list_find(const struct perf_facts *facts, const char *given_path,
                               struct kernel_list *out);
